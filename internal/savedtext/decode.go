// Package savedtext undoes what editors and shells do to a text file when they save it.
package savedtext

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Decode returns data as valid UTF-8, with LF line ends and no byte-order mark.
// It reads UTF-8 and UTF-16, and takes any other line to be Windows-1252.
func Decode(data []byte) string {
	if wide := utf16Encoding(data); wide != nil {
		data, _ = wide.NewDecoder().Bytes(data) // damage becomes U+FFFD, never an error
	}
	var text strings.Builder
	text.Grow(len(data))
	for line := range bytes.Lines(data) {
		// Files joined by cat keep their marks, at the start of a line.
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		if !utf8.Valid(line) {
			line, _ = charmap.Windows1252.NewDecoder().Bytes(line)
		}
		text.Write(line)
	}
	return lineEnds.Replace(text.String())
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// utf16Encoding goes by the byte-order mark or, without one, by the zero bytes of ASCII.
func utf16Encoding(data []byte) encoding.Encoding {
	start := string(data[:min(len(data), 4)])
	zeroAt := func(i int) bool { return len(start) == 4 && start[i] == 0 && start[i+2] == 0 }
	switch {
	case strings.HasPrefix(start, "\xff\xfe"), zeroAt(1) && !zeroAt(0):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(start, "\xfe\xff"), zeroAt(0) && !zeroAt(1):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
