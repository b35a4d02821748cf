package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// Writer makes an oracleGeneral file, which libCacheSim reads.
type Writer struct {
	file    *os.File
	buffer  *bufio.Writer
	record  [recordSize]byte
	records int64
}

// Create starts a trace. The path cannot be a pipe, because Close reads the file back.
func Create(path string) (*Writer, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: a trace can only be written to a regular file", path)
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, buffer: bufio.NewWriterSize(file, blockRecords*recordSize)}
	binary.LittleEndian.PutUint32(w.record[sizeOffset:], uint32(settings.PageSize))
	return w, nil
}

// Write adds a request. Any error is kept for Close.
func (w *Writer) Write(at sim.Time, page uint64) {
	binary.LittleEndian.PutUint32(w.record[:], uint32(at/sim.Second))
	binary.LittleEndian.PutUint64(w.record[pageOffset:], page)
	_, _ = w.buffer.Write(w.record[:]) // Flush returns the first error again
	w.records++
}

// Close completes the file. It needs memory for each distinct page.
func (w *Writer) Close() error {
	err := w.buffer.Flush()
	if err == nil {
		err = w.linkRequests()
	}
	return errors.Join(err, w.file.Close())
}

// linkRequests goes backwards to give each record the position of its page's
// next request, which libCacheSim's optimal policy believes without checking.
func (w *Writer) linkRequests() error {
	nextRequest := map[uint64]int64{}
	space := make([]byte, blockRecords*recordSize)
	for end := w.records; end > 0; end -= blockRecords {
		start := max(0, end-blockRecords)
		block := space[:(end-start)*recordSize]
		if _, err := w.file.ReadAt(block, start*recordSize); err != nil {
			return err
		}
		for position := end; position > start; position-- {
			record := block[(position-1-start)*recordSize:]
			next, seen := nextRequest[recordPage(record)]
			if !seen {
				next = neverAgain
			}
			binary.LittleEndian.PutUint64(record[nextOffset:], uint64(next))
			nextRequest[recordPage(record)] = position
		}
		if _, err := w.file.WriteAt(block, start*recordSize); err != nil {
			return err
		}
	}
	return nil
}
