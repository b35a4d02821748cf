// Package trace reads and writes page traces: the sequence of pages that a
// cache was asked for. Reading streams, so its memory does not depend on a
// trace's length.
package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Format is the layout of a trace, once decompressed.
type Format string

// The formats, under the names that Options takes.
const (
	Text          Format = "text"          // one page number a line
	CSV           Format = "csv"           // a table, of which some columns name the page
	ARC           Format = "arc"           // first page, page count and two unused fields
	LIRS          Format = "lirs"          // Text with "*" marker lines
	OracleGeneral Format = "oracleGeneral" // libCacheSim's 24-byte records
)

var formats = []Format{Text, CSV, ARC, LIRS, OracleGeneral}

// Options override what a Reader would detect.
type Options struct {
	// Format is a format's name in any letter case; empty or "auto" detects it.
	Format string
	// Columns are the CSV columns that together name a page, each by its
	// heading or its position from 1.
	Columns []string
	// LengthColumn is the one that says how many consecutive pages a row asks for.
	LengthColumn string
}

// Reader delivers the requests of one trace.
type Reader struct {
	name        string
	description string
	source      source
	requests    int64
	err         error
	closers     []io.Closer
}

// source reads one format.
type source interface {
	// fill returns less than len(pages) only with an error, which is io.EOF at the end.
	fill(pages []uint64) (int, error)
	// place tells where fill stopped, such as "line 7".
	place() string
	warnings() []string
}

// sniffSize is how much of a trace decides its format, and the longest line.
const sniffSize = 64 << 10

// Open starts reading the trace in a file.
func Open(path string, o Options) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(path, file, o)
	if err != nil {
		file.Close()
		return nil, err
	}
	r.closers = append(r.closers, file)
	return r, nil
}

// NewReader starts reading the trace in a stream, which errors call name.
func NewReader(name string, stream io.Reader, o Options) (*Reader, error) {
	r := &Reader{name: name}
	if err := r.start(stream, o); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

func (r *Reader) start(stream io.Reader, o Options) error {
	format, err := formatNamed(o.Format)
	if err != nil {
		return err
	}
	if len(o.Columns) > 0 || o.LengthColumn != "" {
		if format != "" && format != CSV {
			return fmt.Errorf("only a csv trace has columns to choose from, not %s", format)
		}
		format = CSV
	}
	plain, compression, err := decompress(stream)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, plain)
	content, head := sniff(plain)

	if format == OracleGeneral || format == "" && startsWithRecord(head) {
		r.source, r.description = &recordSource{stream: content}, string(OracleGeneral)
	} else if r.source, r.description, err = newLineSource(content, format, o); err != nil {
		return err
	}
	if compression != "" {
		r.description += ", " + compression
	}
	return nil
}

func formatNamed(name string) (Format, error) {
	name = strings.NewReplacer("-", "", "_", "").Replace(name)
	if name == "" || strings.EqualFold(name, "auto") {
		return "", nil
	}
	i := slices.IndexFunc(formats, func(f Format) bool { return strings.EqualFold(name, string(f)) })
	if i < 0 {
		return "", fmt.Errorf("unknown trace format %q; the formats are %s", name, formats)
	}
	return formats[i], nil
}

// sniff returns the start of a stream, and a reader of all of it. A read error
// is kept for that reader, so that it is reported at its place in the trace.
func sniff(stream io.Reader) (whole io.Reader, head []byte) {
	buffered := bufio.NewReaderSize(&stickyReader{stream: stream}, sniffSize)
	head, _ = buffered.Peek(sniffSize)
	return buffered, head
}

// stickyReader repeats its first error, which bufio would report only once.
type stickyReader struct {
	stream io.Reader
	err    error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.stream.Read(p)
	}
	if errors.Is(s.err, io.ErrUnexpectedEOF) {
		s.err = errTruncated
	}
	return n, s.err
}

var errTruncated = errors.New("the file is truncated: its compressed data ends early")

// Description tells how the trace is being read, such as "arc, gzip".
func (r *Reader) Description() string { return r.description }

// Warnings tells what has been passed over so far that may have been meant as requests.
func (r *Reader) Warnings() (warnings []string) {
	for _, warning := range r.source.warnings() {
		warnings = append(warnings, r.name+": "+warning)
	}
	return warnings
}

// Read fills pages with the next requests and returns how many there were.
// It returns either requests or an error, never both: io.EOF at the end of the
// trace, or one that names the place where the trace is damaged.
func (r *Reader) Read(pages []uint64) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.source.fill(pages)
	r.requests += int64(n)
	switch {
	case errors.Is(err, io.EOF) && r.requests == 0:
		r.err = fmt.Errorf("%s: the trace has no requests", r.name)
	case errors.Is(err, io.EOF):
		r.err = io.EOF
	case err != nil:
		r.err = fmt.Errorf("%s: %s: %w", r.name, r.source.place(), err)
	}
	if n > 0 {
		return n, nil
	}
	return 0, r.err
}

// Close releases the decompressor, and the file if Open opened it.
func (r *Reader) Close() {
	for _, closer := range r.closers {
		_ = closer.Close() // nothing was written, and Read has reported any damage
	}
	r.closers = nil
}
