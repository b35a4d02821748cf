package scenarios

import (
	"reflect"
	"slices"
	"strings"
)

// scenarioKeys are the keys at the top of a file that are not settings.
var scenarioKeys = []string{"title", "description", "source", "clients", "fit", "variant", "sweep", "measured"}

// soleVariant names the one design of a scenario that lists no variants.
const soleVariant = "baseline"

// plan is what a scenario asks for, before it is spread out into points.
type plan struct {
	at                         place // the file
	title, description, source string

	clients  []int
	fit      []string
	tables   layer // the file's own
	flags    layer // --set and --seed
	sweep    []axis
	variants []variant
	measured []measurement

	// The rising client counts of the fitted points: by curveOf, and of all curves.
	fittedAt       map[string][]int
	fittedAnywhere []int

	// reshaped says that the flags changed which points there are.
	reshaped bool
	// moved says that they put it on another machine, for which nothing was fitted.
	moved bool
}

type variant struct {
	Variant
	settings layer
}

// axis is a swept key with one setting for each of its values.
type axis struct {
	key    *key
	at     place
	values layer
	labels []any // of the values
}

// label returns a swept value as Axis.Values holds it.
func (s setting) label() any {
	switch plain := s.key.plain(s.value); plain.(type) {
	case []any, map[string]any:
		return spellTOML(plain)
	default:
		return plain
	}
}

func (p *plan) axisOf(name string) int {
	return slices.IndexFunc(p.sweep, func(a axis) bool { return a.key.name == name })
}

func (p *plan) variantNames() []string {
	var names []string
	for _, v := range p.variants {
		if v.Name != "" {
			names = append(names, v.Name)
		}
	}
	return names
}

func (r *reader) plan(root *node, defaultClients []int) *plan {
	own, entries := r.separate(root, scenarioKeys...)
	p := &plan{
		at:          root.at,
		title:       r.text("title", own["title"]),
		description: r.text("description", own["description"]),
		source:      r.text("source", own["source"]),
		clients:     slices.Clone(defaultClients),
	}
	if own["clients"] != nil {
		p.clients = r.clients(own["clients"])
	}
	p.tables, _ = r.layer(r.library.keys, "", entries)
	p.sweep = r.sweep(own["sweep"])
	p.variants = r.variants(p, own["variant"])
	p.fit = r.fit(p, own["fit"])
	p.measured = r.measurements(p, own["measured"])
	return p
}

// separate takes the named keys out of a table and returns the other entries too.
func (r *reader) separate(table *node, names ...string) (named map[string]*node, others []*node) {
	named = map[string]*node{}
	for _, n := range table.children {
		switch name := strings.ToLower(n.name); {
		case !slices.Contains(names, name):
			others = append(others, n)
		case named[name] != nil:
			r.mistakes.add(n.at, "%s is already set on line %d", name, named[name].at.line)
		default:
			named[name] = n
		}
	}
	return named, others
}

// ownKey is a key of the scenario itself, whose values have the Go type T.
type ownKey[T any] struct{ *key }

func newOwnKey[T any](name string, tag reflect.StructTag) ownKey[T] {
	return ownKey[T]{newKey(name, reflect.TypeFor[T](), tag, nil)}
}

// read returns the zero value for a key that is absent or refused.
func (k ownKey[T]) read(r *reader, n *node) (result T, ok bool) {
	if n == nil {
		return result, true
	}
	if value, ok := r.value(k.key, n); ok {
		return value.Interface().(T), true
	}
	return result, false
}

func (r *reader) text(name string, n *node) string {
	text, _ := newOwnKey[string](name, "").read(r, n)
	return text
}

const clientRange = `range:"1..10000"`

var clientsKey = newOwnKey[[]int]("clients", clientRange)

func (r *reader) clients(n *node) []int {
	counts, ok := clientsKey.read(r, n)
	if ok && n != nil && len(counts) == 0 {
		r.mistakes.add(n.at, "clients is empty; write at least one count, such as [1, 8, 64]")
	}
	return counts
}

// tablesOf returns the tables of [[name]].
func (r *reader) tablesOf(name string, n *node) []*node {
	if n == nil {
		return nil
	}
	var tables []*node
	for _, item := range n.items() {
		if item.isTable() {
			tables = append(tables, item)
		} else {
			r.mistakes.add(item.at, "%s must be a table that starts with [[%s]], not %s", name, name, item)
		}
	}
	return tables
}

// mayVary refuses to vary how points are measured: changes are paired by seed and repeat.
func (r *reader) mayVary(k *key, at place) bool {
	if topTable(k.name) == "run" {
		r.mistakes.add(at, "%s holds for every point; a variant or a sweep takes keys of machine, postgres and workload", k.name)
		return false
	}
	return true
}

func (r *reader) sweep(table *node) []axis {
	if table == nil {
		return nil
	}
	if !table.isTable() {
		r.mistakes.add(table.at, "sweep must be one table that starts with [sweep], not %s", table)
		return nil
	}
	var axes []axis
	if !r.eachKey(r.library.keys, "", table.children, func(k *key, n *node) {
		if a, ok := r.axis(k, n); ok {
			axes = append(axes, a)
		}
	}) {
		r.doubtful["sweep"] = true
	}
	return axes
}

// axis reads the values of a swept key, leaving out those that are refused.
func (r *reader) axis(k *key, list *node) (axis, bool) {
	items := list.items()
	if len(items) == 0 {
		r.mistakes.add(list.at, "the sweep of %s has no values", k.name)
	}
	a := axis{key: k, at: list.at, values: make(layer, 0, len(items)), labels: make([]any, 0, len(items))}
	seen := make(map[any]bool, len(items))
	line := &node{} // only a swept value's place is needed later, so the values on a line share a node
	for _, item := range items {
		if line.at != item.at {
			line = &node{at: item.at}
		}
		s := r.setting(k, item)
		s.written = line
		if !s.value.IsValid() {
			r.doubtful["sweep"] = true
		} else if label := s.label(); seen[label] {
			r.mistakes.add(item.at, "the sweep of %s has %s twice", k.name, excerpt(k.spell(s.value)))
		} else {
			seen[label] = true
			a.values, a.labels = append(a.values, s), append(a.labels, label)
		}
	}
	return a, r.mayVary(k, list.at) && len(a.values) > 0
}

func (r *reader) variants(p *plan, list *node) []variant {
	var variants []variant
	lines := map[string]int{}
	for _, table := range r.tablesOf("variant", list) {
		own, entries := r.separate(table, "name", "description")
		v := variant{Variant: Variant{
			Name:        strings.TrimSpace(r.text("variant.name", own["name"])),
			Description: r.text("variant.description", own["description"]),
		}}
		if first, taken := lines[strings.ToLower(v.Name)]; v.Name == "" {
			r.mistakes.add(table.at, `this variant needs a name, such as name = "patch"`)
		} else if taken {
			r.mistakes.add(own["name"].at, "the variant on line %d is also named %s", first, own["name"])
		} else {
			lines[strings.ToLower(v.Name)] = own["name"].at.line
		}
		v.settings, _ = r.layer(r.library.keys, "", entries)
		for _, s := range v.settings {
			if swept := p.axisOf(s.key.name); r.mayVary(s.key, s.written.at) && swept >= 0 {
				r.mistakes.add(s.written.at, "%s is set by variant %s and also swept on line %d; keep one of the two",
					s.key.name, excerpt(v.Name), p.sweep[swept].at.line)
			}
		}
		variants = append(variants, v)
	}
	if variants == nil {
		return []variant{{Variant: Variant{Name: soleVariant}}}
	}
	return variants
}
