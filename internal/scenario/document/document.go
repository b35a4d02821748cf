// Package document reads TOML into a tree of nodes that know their lines, and edits the text in place. It knows no key.
package document

import (
	"errors"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// MaxFileSize is the most that a caller should give to Parse.
const MaxFileSize = 1 << 20

// The decoder has no limits of its own, and its cost grows with each of these.
const (
	maxDepth     = 32
	maxKeyLength = 200
	maxWeight    = 200_000 // a value weighs 1, a key as much as it is deep

	tooDeep = "nested deeper than the limit of 32"
)

// Node is a piece of a TOML document, with the place where it was written.
type Node struct {
	Name     string // its key in the enclosing table
	At       remark.Place
	Scalar   any     // string, int64, float64, bool or time.Time; nil for a list or a table
	Text     string  // a scalar as written, without quotes: 9.0 and 9 are different releases
	Children []*Node // of a list or a table, in the order of the file
	table    *tableLayout

	start, end int32 // offsets of the value in the text
}

// tableLayout finds a table's keys, and says where another could be written.
type tableLayout struct {
	byName map[string]*Node
	tail   int    // offset after its last key or its header; 0 if it has no text of its own
	prefix string // dotted path that a key written at tail needs
	inline bool   // it lies between braces
}

func newTable(name string, at remark.Place) *Node {
	return &Node{Name: name, At: at, table: &tableLayout{}}
}

// IsTable tells whether n holds keys.
func (n *Node) IsTable() bool { return n.table != nil }

// IsList tells whether n holds values without names.
func (n *Node) IsList() bool { return n.table == nil && n.Scalar == nil }

// Items returns a list's entries. A lone value counts as a list of one.
func (n *Node) Items() []*Node {
	if n.IsList() {
		return n.Children
	}
	return []*Node{n}
}

// Child finds a key in any letter case.
func (n *Node) Child(name string) *Node {
	for _, child := range n.Children {
		if strings.EqualFold(child.Name, name) {
			return child
		}
	}
	return nil
}

func (n *Node) adopt(child *Node) *Node {
	if n.table.byName == nil {
		n.table.byName = map[string]*Node{}
	}
	n.table.byName[child.Name] = child
	n.Children = append(n.Children, child)
	return child
}

// String describes the node in a message.
func (n *Node) String() string {
	if _, isText := n.Scalar.(string); isText {
		return Quote(remark.Excerpt(n.Text))
	}
	switch {
	case n.IsTable():
		return "a table"
	case n.IsList():
		return "a list"
	}
	return remark.Excerpt(n.Text)
}

// Parse returns the top table of a text, or nil if its mistakes leave
// nothing to check. The decoder gives the values but not their lines, so a
// second parser lays out the tree first, and holds the limits.
func Parse(source, text string, mistakes *remark.List) *Node {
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
		mistakes.Add(remark.Place{Source: source, Line: syntax.Position.Line}, "not TOML: %s", remark.Excerpt(syntax.Message))
		return nil
	}
	root.fill(decoded)
	return root
}

// fill gives the scalars their decoded values.
func (n *Node) fill(decoded any) {
	switch value := decoded.(type) {
	case map[string]any:
		for _, child := range n.Children {
			child.fill(value[child.Name])
		}
	case []map[string]any:
		for i := range min(len(value), len(n.Children)) {
			n.Children[i].fill(value[i])
		}
	case []any:
		for i := range min(len(value), len(n.Children)) {
			n.Children[i].fill(value[i])
		}
	default:
		n.Scalar = value
	}
}
