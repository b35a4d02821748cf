package trace

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
)

// maxLength is far beyond any disk request, and stops a damaged line from
// becoming hours of requests.
const maxLength = 1 << 24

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

func checkLength(first, count uint64) error {
	if count > maxLength || count > 0 && first > math.MaxUint64-(count-1) {
		return fmt.Errorf("%d pages from page %d are too many for one request; the limit is %d", count, first, maxLength)
	}
	return nil
}

// parseNumber reads a decimal number, or a hexadecimal one after 0x.
func parseNumber(text []byte) (uint64, bool) {
	const safeDigits = 19
	if len(text) > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X') {
		number, err := strconv.ParseUint(string(text[2:]), 16, 64)
		return number, err == nil
	}
	if len(text) > safeDigits {
		return parseDressedNumber(text)
	}
	var number uint64
	for _, c := range text {
		if c < '0' || c > '9' {
			return parseDressedNumber(text)
		}
		number = number*10 + uint64(c-'0')
	}
	return number, len(text) > 0
}

// parseDressedNumber also reads +7, 7.0 and 7.00. With three zeros it could be seven thousand.
func parseDressedNumber(text []byte) (uint64, bool) {
	digits, decimals, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("+")), []byte("."))
	if len(digits) == 0 || digits[0] > '9' || !bytes.HasPrefix([]byte("00"), decimals) {
		return 0, false
	}
	number, err := strconv.ParseUint(string(digits), 10, 64)
	return number, err == nil
}

func unexpected(found []byte, wanted string) error {
	return fmt.Errorf("found %.60q, not %s; is the trace truncated, or two formats joined?", found, wanted)
}
