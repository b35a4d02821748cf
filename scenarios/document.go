package scenarios

import (
	"errors"
	"strings"

	"github.com/BurntSushi/toml"
)

// The decoder has no limits of its own, and its cost grows with each of these.
const (
	maxFileSize  = 1 << 20
	maxDepth     = 32
	maxKeyLength = 200
	maxWeight    = 200_000 // a value weighs 1, a key as much as it is deep

	tooLarge = "the scenario is larger than the limit of 1 MB"
	tooDeep  = "nested deeper than the limit of 32"
)

// node is a piece of a TOML document, with the place where it was written.
type node struct {
	name     string // its key in the enclosing table
	at       place
	scalar   any     // string, int64, float64, bool or time.Time; nil for a list or a table
	text     string  // a scalar as written, without quotes: 9.0 and 9 are different releases
	children []*node // of a list or a table, in the order of the file
	table    *tableLayout

	start, end int32 // offsets of the value in the text
}

// tableLayout finds a table's keys, and says where another could be written.
type tableLayout struct {
	byName map[string]*node
	tail   int    // offset after its last key or its header; 0 if it has no text of its own
	prefix string // dotted path that a key written at tail needs
	inline bool   // it lies between braces
}

func newTable(name string, at place) *node {
	return &node{name: name, at: at, table: &tableLayout{}}
}

func (n *node) isTable() bool { return n.table != nil }
func (n *node) isList() bool  { return n.table == nil && n.scalar == nil }

// items returns a list's entries. A lone value counts as a list of one.
func (n *node) items() []*node {
	if n.isList() {
		return n.children
	}
	return []*node{n}
}

// child finds a key in any letter case.
func (n *node) child(name string) *node {
	for _, child := range n.children {
		if strings.EqualFold(child.name, name) {
			return child
		}
	}
	return nil
}

func (n *node) adopt(child *node) *node {
	if n.table.byName == nil {
		n.table.byName = map[string]*node{}
	}
	n.table.byName[child.name] = child
	n.children = append(n.children, child)
	return child
}

// String describes the node in a message.
func (n *node) String() string {
	if _, isText := n.scalar.(string); isText {
		return quote(excerpt(n.text))
	}
	switch {
	case n.isTable():
		return "a table"
	case n.isList():
		return "a list"
	}
	return excerpt(n.text)
}

// parseDocument returns the top table of a text, or nil if its mistakes leave
// nothing to check. The decoder gives the values but not their lines, so a
// second parser lays out the tree first, and holds the limits.
func parseDocument(source, text string, mistakes *remarks) *node {
	text, ok := repairSyntax(source, text, mistakes)
	if !ok {
		return nil
	}
	o := outliner{source: source, text: []byte(text), mistakes: mistakes}
	root := o.outline()
	if o.stopped {
		return nil
	}
	var decoded map[string]any
	if _, err := toml.Decode(string(o.text), &decoded); err != nil {
		syntax, _ := errors.AsType[toml.ParseError](err)
		mistakes.add(place{source, syntax.Position.Line}, "not TOML: %s", excerpt(syntax.Message))
		return nil
	}
	root.fill(decoded)
	return root
}

// fill gives the scalars their decoded values.
func (n *node) fill(decoded any) {
	switch value := decoded.(type) {
	case map[string]any:
		for _, child := range n.children {
			child.fill(value[child.name])
		}
	case []map[string]any:
		for i := range min(len(value), len(n.children)) {
			n.children[i].fill(value[i])
		}
	case []any:
		for i := range min(len(value), len(n.children)) {
			n.children[i].fill(value[i])
		}
	default:
		n.scalar = value
	}
}
