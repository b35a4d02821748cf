package document

import (
	"slices"
	"strings"
)

// In returns a key's value as it stands in the text that it was read from.
func (n *Node) In(text string) string { return text[n.start:n.end] }

// Replace returns the text that n was read from, with another value in its place.
func (n *Node) Replace(text, value string) string { return text[:n.start] + value + text[n.end:] }

// AddKey returns the text that root was read from, with a further dotted key in the table that suits it.
func AddKey(root *Node, text, name, value string) string {
	table, rest := homeOf(root, name)
	if table == nil {
		top, _, _ := strings.Cut(name, ".")
		return WithLineEnd(text) + "\n[" + top + "]\n" + SpellPath(rest) + " = " + value + "\n"
	}
	entry := table.table.prefix + SpellPath(rest) + " = " + value
	tail := table.table.tail
	switch {
	case !table.table.inline:
		tail = endOfLine(text, tail)
		return WithLineEnd(text[:tail]) + entry + "\n" + text[tail:]
	case len(table.Children) > 0:
		return text[:tail] + ", " + entry + text[tail:]
	}
	return text[:tail] + " " + entry + " " + text[tail:]
}

// homeOf returns the innermost table of the text in which a key can be written,
// and the key's name within it. It returns no table if a new one is needed.
func homeOf(root *Node, name string) (home *Node, rest string) {
	_, rest, _ = strings.Cut(name, ".")
	for table := root; ; {
		part, inner, dotted := strings.Cut(name, ".")
		if table = table.Child(part); !dotted || table == nil || !table.IsTable() {
			return home, rest
		}
		if name = inner; table.table.tail > 0 {
			home, rest = table, inner
		}
	}
}

// WithLineEnd ends the last line of a text.
func WithLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// ExtendTables returns the text that root was read from, with further lines at the end of some tables at its
// top, which it opens if need be. linesFor is told the dotted prefix that a key needs there.
func ExtendTables(root *Node, text string, tables []string, linesFor func(table, prefix string) string) string {
	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	for _, name := range tables {
		at, header, prefix := len(text), "\n["+name+"]\n", ""
		if table := root.Child(name); table != nil && table.table.tail > 0 {
			at, header, prefix = endOfLine(text, max(table.table.tail, int(table.end))), "", table.table.prefix
		}
		if lines := linesFor(name, prefix); lines != "" {
			insertions = append(insertions, insertion{at, header + lines})
		}
	}
	// Going backwards keeps the earlier offsets true. Of those at the very end, the
	// one that continues the file's last table must come before any new header.
	slices.SortStableFunc(insertions, func(a, b insertion) int {
		if a.at != b.at {
			return a.at - b.at
		}
		return strings.Compare(a.text[:2], b.text[:2])
	})
	for _, next := range slices.Backward(insertions) {
		text = text[:next.at] + next.text + text[next.at:]
	}
	return text
}
