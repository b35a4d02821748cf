package scenarios

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// plainText undoes what editors do to a file: it returns UTF-8 with Unix line
// ends and no byte-order mark.
func plainText(file []byte) string {
	if bytes.HasPrefix(file, []byte{0xff, 0xfe}) || bytes.HasPrefix(file, []byte{0xfe, 0xff}) {
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(file); err == nil {
			file = decoded
		}
	}
	var text strings.Builder
	for len(file) > 0 {
		letter, size := utf8.DecodeRune(file)
		if letter == utf8.RuneError && size == 1 {
			letter = charmap.Windows1252.DecodeByte(file[0]) // Latin-1, as Windows extends it
		}
		text.WriteRune(letter)
		file = file[size:]
	}
	return lineEnds.Replace(strings.TrimPrefix(text.String(), "\ufeff"))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// endOfLine returns the offset just past the line that holds offset.
func endOfLine(text string, offset int) int {
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(text)
}
