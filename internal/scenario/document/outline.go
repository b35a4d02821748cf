package document

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// outliner builds the tree of a text whose syntax is known to be right.
type outliner struct {
	source   string
	text     []byte
	newlines []int
	weight   int
	stopped  bool
	mistakes *remark.List
}

// reach is how far into the document a key lies.
type reach struct{ depth, length int }

func (o *outliner) outline() *Node {
	for offset, letter := range o.text {
		if letter == '\n' {
			o.newlines = append(o.newlines, offset)
		}
	}
	root := newTable("", remark.Place{Source: o.source})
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

func (o *outliner) placeOf(offset uint32) remark.Place {
	before, _ := slices.BinarySearch(o.newlines, int(offset))
	return remark.Place{Source: o.source, Line: before + 1}
}

// blank hides a repeated key from the decoder, which would stop at it.
func (o *outliner) blank(span unstable.Range) {
	for i := span.Offset; i < span.Offset+span.Length; i++ {
		if o.text[i] != '\n' {
			o.text[i] = ' '
		}
	}
}

func (o *outliner) stop(at remark.Place, format string, args ...any) {
	if !o.stopped {
		o.mistakes.Add(at, format, args...)
	}
	o.stopped = true
}

func (o *outliner) withinLimits(at remark.Place, r reach, weight int) bool {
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
func (o *outliner) path(expression *unstable.Node, r *reach) (parts []string, at remark.Place, end int) {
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
func (o *outliner) header(root *Node, expression *unstable.Node) (*Node, reach) {
	var r reach
	parts, at, end := o.path(expression, &r)
	table := root
	for i, name := range parts {
		next := table.table.byName[name]
		appends := i == len(parts)-1 && expression.Kind == unstable.ArrayTable
		if next == nil && appends {
			next = table.adopt(&Node{Name: name, At: at})
		} else if next == nil {
			next = table.adopt(newTable(name, at))
		}
		if appends && !next.IsTable() {
			next.Children = append(next.Children, newTable("", at))
		}
		if !next.IsTable() && len(next.Children) > 0 && next.end == 0 {
			next = next.Children[len(next.Children)-1]
		}
		if !next.IsTable() {
			o.stop(at, "%s already has a value on line %d, so it cannot be a table too", remark.Excerpt(name), next.At.Line)
			break
		}
		table = next
	}
	table.table.tail = end
	return table, r
}

// keyValue adds a.b = value to a table, unless that key is already there.
func (o *outliner) keyValue(table *Node, r reach, expression *unstable.Node) bool {
	parts, at, start := o.path(expression, &r)
	end := int(expression.Raw.Offset + expression.Raw.Length)
	table.table.tail = end
	for i, name := range parts {
		next := table.table.byName[name]
		switch isLast := i == len(parts)-1; {
		case next != nil && (isLast || !next.IsTable()):
			o.reportRepeat(at, parts, i, next)
			return false
		case isLast:
			for strings.IndexByte(" \t=", o.text[start]) >= 0 {
				start++
			}
			next = o.value(expression.Value(), at, r)
			next.Name, next.At, next.start, next.end = name, at, int32(start), int32(end)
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

func (o *outliner) reportRepeat(at remark.Place, parts []string, clash int, first *Node) {
	name := remark.Excerpt(strings.Join(parts[:clash+1], "."))
	if clash == len(parts)-1 {
		o.mistakes.Add(at, "%s is already set on line %d", name, first.At.Line)
		return
	}
	o.mistakes.Add(at, "%s already has a value on line %d, so it cannot be a table too; a preset's name goes in %s.preset", name, first.At.Line, name)
}

func (o *outliner) value(parsed *unstable.Node, at remark.Place, r reach) *Node {
	if parsed.Kind != unstable.Array {
		at = o.placeOf(parsed.Raw.Offset)
	}
	n := &Node{At: at}
	if !o.withinLimits(at, r, 1) {
		return n
	}
	switch parsed.Kind {
	case unstable.Array:
		r.depth++
		for items := parsed.Children(); !o.stopped && items.Next(); {
			n.Children = append(n.Children, o.value(items.Node(), at, r))
		}
	case unstable.InlineTable:
		n.table = &tableLayout{inline: true, tail: int(parsed.Raw.Offset) + 1}
		for entries := parsed.Children(); !o.stopped && entries.Next(); {
			if !o.keyValue(n, r, entries.Node()) {
				o.stopped = true // blanking would leave a stray comma
			}
		}
	default:
		n.Text = string(parsed.Data)
	}
	return n
}
