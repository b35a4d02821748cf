package importers

import (
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode"

	"github.com/bufsim/bufsim/internal/savedtext"
)

// maxFileSize is about two days of pgbench's progress lines.
const maxFileSize = 16 << 20

// File is the saved output of a tool.
type File struct {
	name string
	text string
}

// Read takes a tool's output in any common encoding. Messages call it name.
func Read(name string, stream io.Reader) (File, error) {
	data, err := io.ReadAll(io.LimitReader(stream, maxFileSize+1))
	if err != nil {
		return File{}, err
	}
	if len(data) > maxFileSize {
		return File{}, fmt.Errorf("%s: larger than the limit of %d MB; from a pgbench log, drop the progress lines", name, maxFileSize>>20)
	}
	return File{name, savedtext.Decode(data)}, nil
}

// Text returns all of it, decoded.
func (f File) Text() string { return f.text }

// place is a line of a file, or the server.
type place struct {
	file   string
	line   int
	indent int // bytes before the text
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.line)
}

// maxLineLength is more than any line that matters.
const maxLineLength = 64 << 10

// overlongLine stands in for a longer one. No reader understands it, so each warns of it.
const overlongLine = "\uFFFD"

var terminalCodes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// lines yields the lines that are not blank, without the colours of a
// terminal, the quoting of a mail and the special spaces of a web page.
func (f File) lines() iter.Seq2[place, string] {
	return func(yield func(place, string) bool) {
		at := place{file: f.name}
		for line := range strings.Lines(f.text) {
			at.line++
			if len(line) > maxLineLength {
				line = overlongLine
			}
			if strings.Contains(line, "\x1b") {
				line = terminalCodes.ReplaceAllString(line, "")
			}
			line = strings.TrimRight(strings.Map(plainRune, line), " \t")
			text := strings.TrimSpace(strings.TrimLeft(line, "> \t"))
			at.indent = len(line) - len(text)
			if text != "" && !yield(at, text) {
				return
			}
		}
	}
}

func plainRune(r rune) rune {
	switch {
	case r == '：' || r == '︰':
		return ':'
	case r == '│' || r == '║':
		return '|'
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Cf, r) || unicode.IsControl(r) && r != '\t':
		return -1
	}
	return r
}
