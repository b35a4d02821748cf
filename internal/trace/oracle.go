package trace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// An oracleGeneral record is little-endian: u32 seconds, u64 page, u32 size,
// and as i64 the position, from 1, of the next request for that page.
const (
	recordSize = 24
	pageOffset = 4
	sizeOffset = 12
	nextOffset = 16

	neverAgain  = -1
	nextUnknown = -2

	// blockRecords is how many records are read or written at a time.
	blockRecords = 2048
)

func recordPage(record []byte) uint64 { return binary.LittleEndian.Uint64(record[pageOffset:]) }

// startsWithRecord stands in for the magic number that the format lacks: as a
// position, eight bytes of text are beyond the end of any real trace.
func startsWithRecord(data []byte) bool {
	if len(data) < recordSize {
		return false
	}
	next := int64(binary.LittleEndian.Uint64(data[nextOffset:]))
	if next == 0 {
		return binary.LittleEndian.Uint32(data[sizeOffset:]) != 0 // not a hole of zeros
	}
	return next >= nextUnknown && next < 1<<40 || next == math.MaxInt64
}

// recordSource reads oracleGeneral.
type recordSource struct {
	stream  io.Reader
	block   [blockRecords * recordSize]byte
	unread  []byte
	readErr error
	records int64
}

func (s *recordSource) fill(pages []uint64) (int, error) {
	for n := range pages {
		if len(s.unread) < recordSize {
			if err := s.readBlock(); err != nil {
				return n, err
			}
		}
		if !startsWithRecord(s.unread) {
			return n, errors.New("this is not an oracleGeneral record; is the file damaged, or two formats joined?")
		}
		pages[n] = recordPage(s.unread)
		s.unread = s.unread[recordSize:]
		s.records++
	}
	return len(pages), nil
}

func (s *recordSource) readBlock() error {
	if s.readErr == nil {
		var n int
		n, s.readErr = io.ReadFull(s.stream, s.block[:])
		s.unread = s.block[:n]
	}
	switch atEnd := errors.Is(s.readErr, io.EOF) || errors.Is(s.readErr, io.ErrUnexpectedEOF); {
	case len(s.unread) >= recordSize:
		return nil
	case !atEnd:
		return s.readErr
	case len(s.unread) > 0:
		return fmt.Errorf("the file is truncated: this record has %d of its %d bytes", len(s.unread), recordSize)
	}
	return io.EOF
}

func (s *recordSource) place() string {
	return fmt.Sprintf("record %d, at byte %d", s.records+1, s.records*recordSize)
}

func (s *recordSource) warnings() []string { return nil }
