package scenarios

import (
	"errors"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/pelletier/go-toml/v2/unstable"
)

// The decoder has no limits of its own, and its cost grows with each of these.
const (
	maxFileSize  = 1 << 20
	maxDepth     = 32
	maxKeyLength = 200
	maxWeight    = 400_000 // a value weighs 1, a key as much as it is deep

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

// outliner builds the tree of a text whose syntax is known to be right.
type outliner struct {
	source   string
	text     []byte
	newlines []int
	weight   int
	stopped  bool
	mistakes *remarks
}

// reach is how far into the document a key lies.
type reach struct{ depth, length int }

func (o *outliner) outline() *node {
	for offset, letter := range o.text {
		if letter == '\n' {
			o.newlines = append(o.newlines, offset)
		}
	}
	root := newTable("", place{source: o.source})
	section, sectionReach := root, reach{}
	var parser unstable.Parser
	parser.Reset(o.text)
	for !o.stopped && parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind != unstable.KeyValue {
			section, sectionReach = o.header(root, expression)
		} else if !o.keyValue(section, sectionReach, expression) {
			o.blank(expression.Raw)
		}
	}
	return root
}

func (o *outliner) placeOf(offset uint32) place {
	before, _ := slices.BinarySearch(o.newlines, int(offset))
	return place{o.source, before + 1}
}

// blank hides a repeated key from the decoder, which would stop at it.
func (o *outliner) blank(span unstable.Range) {
	for i := span.Offset; i < span.Offset+span.Length; i++ {
		if o.text[i] != '\n' {
			o.text[i] = ' '
		}
	}
}

func (o *outliner) stop(at place, format string, args ...any) {
	if !o.stopped {
		o.mistakes.add(at, format, args...)
	}
	o.stopped = true
}

func (o *outliner) withinLimits(at place, r reach, weight int) bool {
	o.weight += weight
	switch {
	case r.depth > maxDepth:
		o.stop(at, tooDeep)
	case r.length > maxKeyLength:
		o.stop(at, "a key's full name is longer than the limit of %d characters", maxKeyLength)
	case o.weight > maxWeight:
		o.stop(at, "more keys and values than the limit of %d, counting a key once for each part of its full name", maxWeight)
	}
	return !o.stopped
}

// path returns the parts of an expression's dotted key, and the offset after them.
func (o *outliner) path(expression *unstable.Node, r *reach) (parts []string, at place, end int) {
	for key := expression.Key(); key.Next(); {
		part := key.Node()
		at, end = o.placeOf(part.Raw.Offset), int(part.Raw.Offset+part.Raw.Length)
		r.depth++
		r.length += len(part.Data)
		if !o.withinLimits(at, *r, r.depth) {
			break
		}
		parts = append(parts, string(part.Data))
	}
	return parts, at, end
}

// header opens the table that [a.b] or [[a.b]] names.
func (o *outliner) header(root *node, expression *unstable.Node) (*node, reach) {
	var r reach
	parts, at, end := o.path(expression, &r)
	table := root
	for i, name := range parts {
		next := table.table.byName[name]
		appends := i == len(parts)-1 && expression.Kind == unstable.ArrayTable
		if next == nil && appends {
			next = table.adopt(&node{name: name, at: at})
		} else if next == nil {
			next = table.adopt(newTable(name, at))
		}
		if appends && !next.isTable() {
			next.children = append(next.children, newTable("", at))
		}
		if !next.isTable() && len(next.children) > 0 && next.end == 0 {
			next = next.children[len(next.children)-1]
		}
		if !next.isTable() {
			o.stop(at, "%s already has a value on line %d, so it cannot be a table too", excerpt(name), next.at.line)
			break
		}
		table = next
	}
	table.table.tail = end
	return table, r
}

// keyValue adds a.b = value to a table, unless that key is already there.
func (o *outliner) keyValue(table *node, r reach, expression *unstable.Node) bool {
	parts, at, start := o.path(expression, &r)
	end := int(expression.Raw.Offset + expression.Raw.Length)
	table.table.tail = end
	for i, name := range parts {
		next := table.table.byName[name]
		switch isLast := i == len(parts)-1; {
		case next != nil && (isLast || !next.isTable()):
			o.reportRepeat(at, parts, i, next)
			return false
		case isLast:
			for strings.IndexByte(" \t=", o.text[start]) >= 0 {
				start++
			}
			next = o.value(expression.Value(), at, r)
			next.name, next.at, next.start, next.end = name, at, int32(start), int32(end)
			table.adopt(next)
		case next == nil:
			next = table.adopt(newTable(name, at))
			next.table.prefix, next.table.inline = table.table.prefix+spellName(name)+".", table.table.inline
			fallthrough
		default:
			next.table.tail = end
			table = next
		}
	}
	return true
}

func (o *outliner) reportRepeat(at place, parts []string, clash int, first *node) {
	name := excerpt(strings.Join(parts[:clash+1], "."))
	if clash == len(parts)-1 {
		o.mistakes.add(at, "%s is already set on line %d", name, first.at.line)
		return
	}
	o.mistakes.add(at, "%s already has a value on line %d, so it cannot be a table too; a preset's name goes in %s.preset", name, first.at.line, name)
}

func (o *outliner) value(parsed *unstable.Node, at place, r reach) *node {
	if parsed.Kind != unstable.Array {
		at = o.placeOf(parsed.Raw.Offset)
	}
	n := &node{at: at}
	if !o.withinLimits(at, r, 1) {
		return n
	}
	switch parsed.Kind {
	case unstable.Array:
		r.depth++
		for items := parsed.Children(); !o.stopped && items.Next(); {
			n.children = append(n.children, o.value(items.Node(), at, r))
		}
	case unstable.InlineTable:
		n.table = &tableLayout{inline: true, tail: int(parsed.Raw.Offset) + 1}
		for entries := parsed.Children(); !o.stopped && entries.Next(); {
			if !o.keyValue(n, r, entries.Node()) {
				o.stopped = true // blanking would leave a stray comma
			}
		}
	default:
		n.text = string(parsed.Data)
	}
	return n
}
