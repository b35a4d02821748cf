package plots

import (
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

func textStyle(size vg.Length, c color.Color) text.Style {
	return text.Style{
		Color:   c,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// oneLine replaces what XML cannot hold, or what would start a new line. It also
// joins accents to their letters, since PNG and PDF cannot place them.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r // Map has already replaced invalid UTF-8
	}, norm.NFC.String(s))
}

// clip shortens s to a width.
func clip(s string, style text.Style, width vg.Length) string {
	const longest = 300 // no figure is wider, and measuring is slow
	runes := []rune(oneLine(s))
	if len(runes) <= longest && style.Width(string(runes)) <= width {
		return string(runes)
	}
	runes = runes[:min(len(runes), longest)]
	for len(runes) > 0 && style.Width(string(runes)+"...") > width {
		runes = runes[:len(runes)-1-len(runes)/20]
	}
	return string(runes) + "..."
}

// wrap breaks s into lines of a width, four at most.
func wrap(s string, style text.Style, width vg.Length) []string {
	const most = 4
	var lines []string
	words := strings.Fields(oneLine(s))
	for len(words) > 0 {
		n := 1
		for n < len(words) && (len(lines) == most-1 || style.Width(strings.Join(words[:n+1], " ")) <= width) {
			n++
		}
		lines, words = append(lines, clip(strings.Join(words[:n], " "), style, width)), words[n:]
	}
	return lines
}
