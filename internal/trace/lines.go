package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// span is what one line asks for: count consecutive pages, which may be none.
type span struct{ first, count uint64 }

// lineSource reads the formats that are text.
type lineSource struct {
	lines   *lineScanner
	parser  parser
	pending span
}

// parser understands the lines of one format.
type parser interface {
	parse(line []byte, number int64) (span, error)
	// finish fails if the trace cannot end here.
	finish() error
	warnings() []string
}

// lineByLine is a parser whose lines each stand alone.
type lineByLine func(line []byte) (span, error)

func (f lineByLine) parse(line []byte, _ int64) (span, error) {
	if isComment(line) {
		return span{}, nil
	}
	return f(line)
}

func (lineByLine) finish() error      { return nil }
func (lineByLine) warnings() []string { return nil }

func newLineSource(stream io.Reader, format Format, o Options) (source, string, error) {
	stream, head := sniff(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)))
	sample := sampleLines(head)
	if bytes.IndexByte(head[:min(len(head), recordSize)], 0) >= 0 {
		return nil, "", errors.New("byte 0: this is neither text nor a whole oracleGeneral record")
	}
	if format == "" {
		format = detect(sample)
	}
	s := &lineSource{lines: newLineScanner(stream), parser: lineByLine(parsePageLine)}
	switch {
	case format == ARC:
		s.parser = lineByLine(parseARCLine)
	case format == CSV && len(sample) > 0:
		table, err := newTable(sample, o)
		if err != nil {
			return nil, "", err
		}
		s.parser = table
		return s, table.columns.description(), nil
	}
	return s, string(format), nil
}

// detect passes over a later change of format, so that it is reported where it happens.
func detect(sample []sampleLine) Format {
	if len(sample) == 0 {
		return Text
	}
	if looksLikeARC(sample) {
		return ARC
	}
	if _, err := parsePageLine(sample[0].text); err != nil {
		return CSV
	}
	for _, line := range sample {
		if isMarker(line.text) {
			return LIRS
		}
	}
	return Text
}

func (s *lineSource) fill(pages []uint64) (int, error) {
	for n := range pages {
		for s.pending.count == 0 {
			line, err := s.lines.next()
			if err == nil {
				s.pending, err = s.parser.parse(line, s.lines.number)
			} else if errors.Is(err, io.EOF) {
				err = cmp.Or(s.parser.finish(), err)
			}
			if err != nil {
				return n, err
			}
		}
		pages[n] = s.pending.first
		s.pending.first++
		s.pending.count--
	}
	return len(pages), nil
}

func (s *lineSource) warnings() []string { return s.parser.warnings() }

func (s *lineSource) place() string { return fmt.Sprintf("line %d", s.lines.number) }

// sampleLine is a line from the start of a trace that is not a comment.
type sampleLine struct {
	number  int64
	text    []byte
	comment []byte // the one just above it, without its #
}

func sampleLines(head []byte) (sample []sampleLine) {
	const enough = 200
	var comment []byte
	for lines := newLineScanner(bytes.NewReader(head)); len(sample) < enough; {
		text, err := lines.next()
		if err != nil || lines.unterminated && len(head) == sniffSize {
			break
		}
		if text = bytes.Clone(text); isComment(text) {
			comment = text[1:]
		} else {
			sample, comment = append(sample, sampleLine{lines.number, text, comment}), nil
		}
	}
	return sample
}

// lineScanner splits at LF, CRLF or CR, and skips blank lines.
type lineScanner struct {
	scanner      *bufio.Scanner
	number       int64
	unterminated bool
}

func newLineScanner(stream io.Reader) *lineScanner {
	s := &lineScanner{scanner: bufio.NewScanner(stream)}
	s.scanner.Buffer(make([]byte, sniffSize), sniffSize)
	s.scanner.Split(s.split)
	return s
}

func (s *lineScanner) next() ([]byte, error) {
	for {
		s.number++
		more := s.scanner.Scan()
		// A line that an error cut short could still look like a page number.
		if !more || s.unterminated {
			if err := s.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
				return nil, fmt.Errorf("the line is longer than the limit of %d kB", sniffSize>>10)
			} else if err != nil {
				return nil, err
			} else if !more {
				return nil, io.EOF
			}
		}
		// Files joined by cat keep their byte-order marks.
		if line := bytes.TrimPrefix(s.scanner.Bytes(), []byte("\ufeff")); !isEmptyRow(line) {
			return line, nil
		}
	}
}

func isComment(line []byte) bool { return line[0] == '#' && !spreadsheetError.Match(line) }

// spreadsheetError starts like a comment, but skipping its row would lose a request.
var spreadsheetError = regexp.MustCompile(`^#(N/A|(DIV/0|NULL|NUM|REF|VALUE)!|NAME\?)`)

func (s *lineScanner) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil // an LF may follow
		case c == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case c == '\r' || c == '\n':
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		s.unterminated = true
		return len(data), data, nil
	}
	return 0, nil, nil
}
