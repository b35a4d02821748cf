package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// escape keeps a user's text from acting as markup or as a terminal's control codes.
func (f Format) escape(text string) string {
	text = Printable(text)
	if f != Markdown || text == noChange {
		return text
	}
	text = markdownMarks.ReplaceAllStringFunc(text, func(marks string) string {
		return `\` + strings.Join(strings.Split(marks, ""), `\`)
	})
	return htmlMarks.Replace(text)
}

var (
	// An underscore inside a word, as in shared_buffers, is plain text already.
	markdownMarks = regexp.MustCompile("[\\\\|*`~$#\\[\\]]|\\b_+|_+\\b")
	htmlMarks     = strings.NewReplacer(`<`, `&lt;`, `>`, `&gt;`, `&`, `&amp;`)
)

// Printable returns text on one line, with a space for each control character.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// spreadsheetText puts an apostrophe before what a spreadsheet would run as a formula.
func spreadsheetText(cell string) string {
	cell = Printable(cell)
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}

// FileName turns any text into the name of a file that stays in its folder,
// is not hidden, and needs no quotes in a shell.
func FileName(text string) string {
	const longest = 50 // letters, so that UTF-8 stays within 255 bytes
	var name []rune
	for _, r := range text {
		inside := len(name) > 0 && (r == '.' || r == '-')
		if !inside && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = '_'
		}
		name = append(name, r)
	}
	if len(name) == 0 {
		return "_"
	}
	return strings.TrimRight(string(name[:min(len(name), longest)]), ".")
}
