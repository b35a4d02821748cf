package trace

import (
	"fmt"
	"slices"
	"strings"
)

// psql's expanded output (\x) has a line for each field: its heading, and then its value.

// expandedShape reports whether a table is expanded, and if so returns its shape.
func expandedShape(sample []sampleLine, wanted []string) (shape, bool) {
	marker := slices.IndexFunc(sample[:min(len(sample), titleLines)], func(line sampleLine) bool { return recordMarker.Match(line.text) })
	top := marker + 1
	for top < len(sample) && isDecoration(sample[top].text) {
		top++
	}
	if top == len(sample) {
		return shape{}, false
	}
	s := newShape(sample, top)
	var headings, values []string
	for _, line := range withoutDecoration(sample[top:]) {
		fields := append(s.strings(line.text), "", "")
		headings, values = append(headings, fields[0]), append(values, fields[1])
	}
	if s.width = 1 + slices.Index(headings[1:], headings[0]); s.width == 0 {
		s.width = len(headings)
	}
	s.header, s.firstRows = headings[:s.width], slices.Collect(slices.Chunk(values, s.width))
	s.fromPsql = true
	return s, marker != none || s.isUnmarkedRecord(wanted)
}

// isUnmarkedRecord recognises \x with \a or \t, which prints no line above a record. With --columns
// by position the same lines are a table of names and numbers.
func (s shape) isUnmarkedRecord(wanted []string) bool {
	page := slices.IndexFunc(s.header, func(heading string) bool { return isPageHeading(heading, wanted) })
	first := s.strings(s.top.text)
	return namesPage(s.header, wanted) && isNumber(s.firstRows[0][page]) &&
		len(first) == 2 && !namesPage(first, wanted) && !slices.ContainsFunc(wanted, isNumber)
}

// record gathers the lines of one row.
type record struct {
	header []string
	values [][]byte
	filled int
}

func newRecord(header []string) *record {
	return &record{header: header, values: make([][]byte, len(header))}
}

// add takes the next line and its fields. It returns the row once that is whole, and nil before.
func (r *record) add(line []byte, fields [][]byte) (row [][]byte, err error) {
	if len(fields) == 0 || string(fields[0]) != r.header[r.filled] {
		return nil, unexpected(line, fmt.Sprintf("the field %.30q of a record", r.header[r.filled]))
	}
	// The separator is not escaped, so a value that holds it comes in pieces.
	value := r.values[r.filled][:0]
	for i, piece := range fields[1:] {
		if i > 0 {
			value = append(value, ' ')
		}
		value = append(value, piece...)
	}
	r.values[r.filled] = value
	if r.filled = (r.filled + 1) % len(r.header); r.filled > 0 {
		return nil, nil
	}
	return r.values, nil
}

func (r *record) checkWhole() error {
	if r.filled > 0 {
		return fmt.Errorf("a record ends without %.60q; is the trace truncated?", strings.Join(r.header[r.filled:], ", "))
	}
	return nil
}
