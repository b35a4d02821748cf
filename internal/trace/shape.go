package trace

import (
	"bytes"
	"slices"
)

// shape is what the start of a table shows.
type shape struct {
	layout
	top       sampleLine // the header, or else the first row
	header    []string   // nil if there is none
	width     int
	firstRows [][]string
	titles    []sampleLine // the lines above top that mean nothing to the reader

	headerIsGuess bool // it could be a damaged row
	fromPsql      bool // rules may come between the rows
}

// titleLines is how far down a header is looked for.
const titleLines = 30

// newShape describes a table that starts at sample[top].
func newShape(sample []sampleLine, top int) shape {
	s := shape{top: sample[top], layout: layoutOf(sample[top].text)}
	s.titles = withoutDecoration(sample[:top])
	s.fromPsql = s.bordered || s.separator == '|' ||
		slices.ContainsFunc(sample[:min(top+2, len(sample))], func(line sampleLine) bool { return isDecoration(line.text) })
	return s
}

func withoutDecoration(sample []sampleLine) []sampleLine {
	return slices.DeleteFunc(slices.Clone(sample), func(line sampleLine) bool { return isDecoration(line.text) })
}

// ordinaryShape is that of a table with a line for each row.
func ordinaryShape(sample []sampleLine, wanted []string) shape {
	top := findTop(sample, wanted)
	s, below := newShape(sample, top), withoutDecoration(sample[top+1:])
	s.layout = layoutAbove(s.top, below)
	for _, line := range below {
		s.firstRows = append(s.firstRows, s.strings(line.text))
	}
	first := s.strings(s.top.text)
	s.width = len(first)
	isHeader := namesPage(first, wanted) || isUnderlined(sample, top)
	s.headerIsGuess = !isHeader && len(below) > 0 && wordsAboveNumbers(first, s.firstRows[0])
	if isHeader || s.headerIsGuess {
		s.header = first
		s.firstRows = slices.DeleteFunc(s.firstRows, func(row []string) bool { return slices.Equal(row, first) })
	} else {
		s.header = commentedHeader(s.top, wanted)
		s.firstRows = slices.Insert(s.firstRows, 0, first)
	}
	return s
}

// findTop returns the index of the header, or of the first row if there is no header.
func findTop(sample []sampleLine, wanted []string) int {
	first, firstNamed := none, none
	for i, line := range sample[:min(len(sample), titleLines)] {
		if isDecoration(line.text) {
			continue
		}
		if first == none {
			first = i
		}
		below := withoutDecoration(sample[i+1 : min(i+3, len(sample))])
		l := layoutAbove(line, below)
		fields := l.strings(line.text)
		named := namesPage(fields, wanted)
		if (named || isUnderlined(sample, i)) && (len(below) == 0 || startsTable(l, fields, below[0], wanted)) {
			return i
		}
		if named && firstNamed == none {
			firstNamed = i
		}
		if !hasLetters(string(line.text)) && bytes.ContainsAny(line.text, "0123456789") {
			break // a row, so any header further down belongs to another trace
		}
	}
	return max(firstNamed, first, 0)
}

// startsTable tells a header from a title or a query that mentions a block, by the line below it.
func startsTable(l layout, header []string, below sampleLine, wanted []string) bool {
	row := l.strings(below.text)
	return len(row) == len(header) && !namesPage(layoutOf(below.text).strings(below.text), wanted)
}

// layoutAbove is layoutOf, except that a heading such as "Page number" above a single column stays in one piece.
func layoutAbove(line sampleLine, below []sampleLine) layout {
	l := layoutOf(line.text)
	if l.separator == ' ' && roleOf(string(line.text)) == pageRole && (len(below) == 0 || len(l.strings(below[0].text)) == 1) {
		l.separator = '\t'
	}
	return l
}

// isUnderlined tells whether a line of words has a rule below it.
func isUnderlined(sample []sampleLine, i int) bool {
	return i+1 < len(sample) && rule.Match(sample[i+1].text) &&
		!slices.ContainsFunc(layoutOf(sample[i].text).strings(sample[i].text), isNumber)
}

// commentedHeader returns the headings in a comment above the first row, as numpy and gnuplot have them, or nil.
func commentedHeader(row sampleLine, wanted []string) []string {
	l := layoutOf(row.text)
	if header := l.strings(row.comment); namesPage(header, wanted) && len(header) == len(l.strings(row.text)) {
		return header
	}
	return nil
}
