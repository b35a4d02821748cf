package trace

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
)

// maxARCCount is far beyond any disk request, and stops a damaged line from
// becoming hours of requests.
const maxARCCount = 1 << 24

// parsePageLine reads Text and LIRS alike, since the first marker may come anywhere.
func parsePageLine(line []byte) (span, error) {
	line = bytes.TrimSpace(line)
	if page, ok := parseNumber(line); ok {
		return span{page, 1}, nil
	}
	if isMarker(line) {
		return span{}, nil
	}
	return span{}, unexpected(line, "one page number of at most 64 bits")
}

func isMarker(line []byte) bool { return string(bytes.TrimSpace(line)) == "*" }

func parseARCLine(line []byte) (span, error) {
	var fields [4]uint64
	rest, allNumbers := bytes.TrimSpace(line), true
	for i := range fields {
		var word []byte
		var isNumber bool
		word, rest = cutWord(rest)
		fields[i], isNumber = parseNumber(word)
		allNumbers = allNumbers && isNumber
	}
	if !allNumbers || len(rest) > 0 {
		return span{}, unexpected(line, "the four numbers of an ARC line")
	}
	first, count := fields[0], fields[1]
	if count > maxARCCount || count > 0 && first > math.MaxUint64-(count-1) {
		return span{}, fmt.Errorf("%d pages from page %d are too many for one request", count, first)
	}
	return span{first, count}, nil
}

// cutWord splits text, which starts with a word, at its first run of blanks.
func cutWord(text []byte) (word, rest []byte) {
	for i, c := range text {
		if c == ' ' || c == '\t' {
			return text[:i], bytes.TrimSpace(text[i:])
		}
	}
	return text, nil
}

// parseNumber reads a decimal number, or a hexadecimal one after 0x.
func parseNumber(text []byte) (uint64, bool) {
	const safeDigits = 19
	if len(text) > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X') {
		number, err := strconv.ParseUint(string(text[2:]), 16, 64)
		return number, err == nil
	}
	if len(text) > safeDigits {
		number, err := strconv.ParseUint(string(text), 10, 64)
		return number, err == nil
	}
	var number uint64
	for _, c := range text {
		if c < '0' || c > '9' {
			return 0, false
		}
		number = number*10 + uint64(c-'0')
	}
	return number, len(text) > 0
}

func unexpected(found []byte, wanted string) error {
	return fmt.Errorf("found %.60q, not %s; is the trace truncated, or two formats joined?", found, wanted)
}
