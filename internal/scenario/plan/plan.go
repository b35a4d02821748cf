// Package plan reads what a scenario and the flags ask for: settings, variants, sweeps, fitted keys and measurements.
package plan

import (
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// SoleVariant names the one design of a scenario that lists no variants.
const SoleVariant = "baseline"

// Plan is what a scenario asks for, before it is spread out into points.
type Plan struct {
	At                         remark.Place // the file
	Title, Description, Source string

	Clients  []int
	Fit      []string
	defaults keys.Layer // the general ones, without any preset's
	Tables   keys.Layer // the file's own
	Flags    keys.Layer // --set and --seed
	Sweep    []Axis
	Variants []Variant
	measured []measurement
	// Observed is the [observed] table as JSON holds it, or nil.
	Observed map[string]any

	// curves holds the real results by curveOf and client count.
	curves map[string]map[int]*Measured

	// The rising client counts of the fitted points: by curveOf, and of all curves.
	fittedAt       map[string][]int
	fittedAnywhere []int

	// Reshaped says that the flags changed which points there are.
	Reshaped bool
	// moved says that they put it on another machine, for which nothing was fitted.
	moved bool
}

// Variant is a design with what it sets.
type Variant struct {
	Name, Description string
	Settings          keys.Layer
}

// Axis is a swept key with one setting for each of its values.
type Axis struct {
	Key    *keys.Key
	At     remark.Place
	Values keys.Layer
	Labels []any // of the values
}

// Sweeps tells whether a key is swept.
func (p *Plan) Sweeps(name string) bool { return p.axisOf(name) >= 0 }

func (p *Plan) axisOf(name string) int {
	return slices.IndexFunc(p.Sweep, func(a Axis) bool { return a.Key.Name == name })
}

func (p *Plan) variantNames() []string {
	var names []string
	for _, v := range p.Variants {
		if v.Name != "" {
			names = append(names, v.Name)
		}
	}
	return names
}

// Read returns what a document and the flags ask for. What is wrong with them is left in values.
func Read(values *keys.Reader, root *document.Node, defaults *presets.Preset, o Overrides) *Plan {
	r := planReader{values}
	p := r.plan(root, defaults)
	r.override(p, o)
	slices.Sort(p.Clients)
	p.Clients = slices.Compact(p.Clients)
	p.curves = p.measuredCurves()
	p.noteFitted()
	return p
}

type planReader struct{ *keys.Reader }

func (r planReader) plan(root *document.Node, defaults *presets.Preset) *Plan {
	own, entries := r.Separate(root, keys.OwnNames...)
	p := &Plan{
		At:          root.At,
		Title:       r.Text("title", own["title"]),
		Description: r.Text("description", own["description"]),
		Source:      r.Text("source", own["source"]),
		Clients:     slices.Clone(defaults.Clients),
		defaults:    defaults.Settings,
	}
	if own["clients"] != nil {
		p.Clients = r.Clients(own["clients"])
	}
	p.Tables, _ = r.Layer("", entries)
	p.Sweep = r.sweep(own["sweep"])
	p.Variants = r.variants(p, own["variant"])
	p.Fit = r.fit(p, own["fit"])
	p.measured = r.measurements(p, own["measured"])
	p.Observed = r.observed(own["observed"])
	return p
}

// tablesOf returns the tables of [[name]].
func (r planReader) tablesOf(name string, n *document.Node) []*document.Node {
	if n == nil {
		return nil
	}
	var tables []*document.Node
	for _, item := range n.Items() {
		if item.IsTable() {
			tables = append(tables, item)
		} else {
			r.Mistakes.Add(item.At, "%s must be a table that starts with [[%s]], not %s", name, name, item)
		}
	}
	return tables
}

// mayVary refuses to vary how points are measured: changes are paired by seed and repeat.
func (r planReader) mayVary(k *keys.Key, at remark.Place) bool {
	if keys.TopTable(k.Name) == "run" {
		r.Mistakes.Add(at, "%s holds for every point; a variant or a sweep takes keys of machine, postgres and workload", k.Name)
		return false
	}
	return true
}

func (r planReader) sweep(table *document.Node) []Axis {
	if table == nil {
		return nil
	}
	if !table.IsTable() {
		r.Mistakes.Add(table.At, "sweep must be one table that starts with [sweep], not %s", table)
		return nil
	}
	var axes []Axis
	if !r.EachKey(table.Children, func(k *keys.Key, n *document.Node) {
		if a, ok := r.axis(k, n); ok {
			axes = append(axes, a)
		}
	}) {
		r.Doubt("sweep")
	}
	return axes
}

// axis reads the values of a swept key, leaving out those that are refused.
func (r planReader) axis(k *keys.Key, list *document.Node) (Axis, bool) {
	items := list.Items()
	if len(items) == 0 {
		r.Mistakes.Add(list.At, "the sweep of %s has no values", k.Name)
	}
	a := Axis{Key: k, At: list.At, Values: make(keys.Layer, 0, len(items)), Labels: make([]any, 0, len(items))}
	seen := make(map[any]bool, len(items))
	line := &document.Node{} // only a swept value's place is needed later, so the values on a line share a node
	for _, item := range items {
		if line.At != item.At {
			line = &document.Node{At: item.At}
		}
		s := r.Setting(k, item)
		s.Written = line
		if !s.Value.IsValid() {
			r.Doubt("sweep")
		} else if label := s.Label(); seen[label] {
			r.Mistakes.Add(item.At, "the sweep of %s has %s twice", k.Name, remark.Excerpt(k.Spell(s.Value)))
		} else {
			seen[label] = true
			a.Values, a.Labels = append(a.Values, s), append(a.Labels, label)
		}
	}
	return a, r.mayVary(k, list.At) && len(a.Values) > 0
}

func (r planReader) variants(p *Plan, list *document.Node) []Variant {
	var variants []Variant
	lines := map[string]int{}
	for _, table := range r.tablesOf("variant", list) {
		own, entries := r.Separate(table, "name", "description")
		v := Variant{
			Name:        strings.TrimSpace(r.Text("variant.name", own["name"])),
			Description: r.Text("variant.description", own["description"]),
		}
		if first, taken := lines[strings.ToLower(v.Name)]; v.Name == "" {
			r.Mistakes.Add(table.At, `this variant needs a name, such as name = "patch"`)
		} else if taken {
			r.Mistakes.Add(own["name"].At, "the variant on line %d is also named %s", first, own["name"])
		} else {
			lines[strings.ToLower(v.Name)] = own["name"].At.Line
		}
		v.Settings, _ = r.Layer("", entries)
		for _, s := range v.Settings {
			if swept := p.axisOf(s.Key.Name); r.mayVary(s.Key, s.Written.At) && swept >= 0 {
				r.Mistakes.Add(s.Written.At, "%s is set by variant %s and also swept on line %d; keep one of the two",
					s.Key.Name, remark.Excerpt(v.Name), p.Sweep[swept].At.Line)
			}
		}
		variants = append(variants, v)
	}
	if variants == nil {
		return []Variant{{Name: SoleVariant}}
	}
	return variants
}
