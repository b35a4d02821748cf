package trace

import (
	"bytes"
	"strings"
	"unicode"
)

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

func splitLine(line []byte) (fields []string) {
	for _, field := range splitFields(nil, line, separatorOf(line)) {
		fields = append(fields, string(field))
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

func startsWithDigit(row []string, column int) bool {
	return column < len(row) && row[column] != "" && unicode.IsDigit(rune(row[column][0]))
}

func isNumberAt(row []string, column int) bool {
	if column >= len(row) {
		return false
	}
	_, isNumber := parseNumber([]byte(row[column]))
	return isNumber
}
