package trace

import (
	"bytes"
	"strings"
	"unicode"
)

// layout is how a table's lines divide into fields.
type layout struct {
	separator byte
	unicode   bool // the separator is drawn as │ or ║
	bordered  bool // it also starts and ends each line
}

func layoutOf(line []byte) layout {
	l := layout{unicode: bytes.ContainsAny(line, "│║")}
	line = bytes.TrimSpace(l.inASCII(line))
	if l.bordered = isBordered(line); l.bordered {
		l.separator = '|'
	} else {
		l.separator = separatorOf(line)
	}
	return l
}

func isBordered(line []byte) bool { return len(line) > 1 && line[0] == '|' && line[len(line)-1] == '|' }

func (l layout) inASCII(line []byte) []byte {
	if !l.unicode {
		return line
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(line, []byte("│"), []byte("|")), []byte("║"), []byte("|"))
}

// split appends the fields of line.
func (l layout) split(fields [][]byte, line []byte) [][]byte {
	line = l.inASCII(line)
	if l.bordered {
		if line = bytes.TrimSpace(line); isBordered(line) {
			line = line[1 : len(line)-1]
		}
	}
	return splitFields(fields, line, l.separator)
}

func (l layout) strings(line []byte) (fields []string) {
	for _, field := range l.split(nil, line) {
		fields = append(fields, string(field))
	}
	return fields
}

// separatorOf prefers the rarer separators, since a table split by semicolons
// may have decimal commas. A space stands for any run of blanks.
func separatorOf(line []byte) byte {
	for _, separator := range []byte("\t;|,") {
		if len(splitFields(nil, line, separator)) > 1 {
			return separator
		}
	}
	return ' '
}

// splitFields appends the fields of line, without their quotes and outer
// blanks. Unlike encoding/csv it allocates nothing, and an unclosed quote
// cannot pull the rest of a trace into memory.
func splitFields(fields [][]byte, line []byte, separator byte) [][]byte {
	start, quoted := 0, false
	for i := 0; i <= len(line); i++ {
		if i < len(line) && line[i] == '"' {
			quoted = !quoted
		}
		if i < len(line) && (quoted || line[i] != separator) {
			continue
		}
		field := bytes.TrimSpace(line[start:i])
		start = i + 1
		if len(field) == 0 && separator == ' ' {
			continue
		}
		if last := len(field) - 1; last > 0 && field[0] == '"' && field[last] == '"' {
			field = bytes.TrimSpace(field[1:last])
		}
		fields = append(fields, field)
	}
	return fields
}

// isEmptyRow recognises blank lines, and the rows of bare separators that spreadsheets save.
func isEmptyRow(line []byte) bool {
	for _, c := range line {
		if c != ',' && c != ';' && c != '\t' && c != ' ' {
			return false
		}
	}
	return true
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func isNumber(field string) bool {
	_, ok := parseNumber([]byte(field))
	return ok
}
