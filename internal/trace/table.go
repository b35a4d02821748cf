package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// table reads a trace that has columns: CSV, or what psql prints.
type table struct {
	shape
	columns *columns
	record  *record // nil unless the table is expanded

	fields [][]byte
	rows   rowCount
	// Comments that would have been good rows, as they are if a name starts with #.
	commentedRows, firstCommentedRow int64
}

func newTable(sample []sampleLine, o Options) (*table, error) {
	s, isExpanded := expandedShape(sample, o.Columns)
	if !isExpanded {
		s = ordinaryShape(sample, o.Columns)
	}
	c, err := chooseColumns(s.header, s.width, s.firstRows, o)
	if err == nil && len(o.Columns) == 0 && c.role(c.block) != pageRole && !c.numeric[c.block] {
		err = fmt.Errorf("%.60q starts none of the trace formats %s; if each line is a page's name, give --columns 1", s.top.text, formats)
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", s.top.number, err)
	}
	t := &table{shape: s, columns: c}
	if isExpanded {
		t.record = newRecord(s.header)
	}
	return t, nil
}

func (t *table) parse(line []byte, number int64) (span, error) {
	// Only where pages have names could psql's own lines pass for rows. Elsewhere the rows are spared the slow patterns.
	mayPassForRow := t.record != nil || !t.columns.numeric[t.columns.block] && (t.fromPsql || line[len(line)-1] == ')')
	switch {
	case number < t.top.number:
		return span{}, nil
	case isComment(line):
		t.noteComment(line, number)
		return span{}, nil
	case mayPassForRow && t.isDecoration(line):
		return span{}, t.passDecoration(line)
	}
	request, err := t.parseRow(line)
	if err != nil && t.isDecoration(line) {
		return span{}, t.passDecoration(line)
	}
	return request, err
}

func (t *table) parseRow(line []byte) (request span, err error) {
	t.fields = t.split(t.fields[:0], line)
	row := t.fields
	if t.record != nil {
		if row, err = t.record.add(line, t.fields); row == nil {
			return span{}, err
		}
	} else if t.isHeader(row) { // also where two files were joined
		return span{}, nil
	}
	if len(row) != t.width && bytes.Count(line, []byte(`"`))%2 == 1 {
		return span{}, errors.New("a quote is not closed; a field cannot hold a line break, so export the table without that column")
	} else if len(row) != t.width {
		return span{}, unexpected(line, fmt.Sprintf("a row of %d columns", t.width))
	}
	if request, err = t.columns.request(row); err == nil {
		t.rows++
	}
	return request, err
}

// isDecoration allows for dashes that stand for a missing value, in a table that has no rules.
func (t *table) isDecoration(line []byte) bool {
	return isDecoration(line) && (t.fromPsql || !rule.Match(line))
}

func (t *table) passDecoration(line []byte) error {
	if err := t.finish(); err != nil {
		return err
	}
	return t.rows.checkFooter(line)
}

func (t *table) isHeader(row [][]byte) bool {
	return t.header != nil && slices.EqualFunc(row, t.header, func(field []byte, heading string) bool { return string(field) == heading })
}

func (t *table) noteComment(line []byte, number int64) {
	t.fields = t.split(t.fields[:0], line)
	if len(t.fields) != t.width {
		return
	}
	if _, err := t.columns.request(t.fields); err == nil {
		if t.commentedRows++; t.commentedRows == 1 {
			t.firstCommentedRow = number
		}
	}
}

func (t *table) finish() error {
	if t.record == nil {
		return nil
	}
	return t.record.checkWhole()
}

func (t *table) warnings() []string {
	warnings := t.columns.warnings()
	for _, title := range t.titles {
		warnings = append(warnings, fmt.Sprintf("line %d, %.60q, is taken for a title and skipped", title.number, title.text))
	}
	if t.headerIsGuess {
		warnings = append(warnings, fmt.Sprintf("line %d, %.60q, is taken for a header", t.top.number, t.top.text))
	}
	if t.commentedRows > 0 {
		warnings = append(warnings, fmt.Sprintf("rows that start with # are skipped as comments: %d of them, from line %d on; "+
			"if they are requests, put their first field in double quotes", t.commentedRows, t.firstCommentedRow))
	}
	return warnings
}
