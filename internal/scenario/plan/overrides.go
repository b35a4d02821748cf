package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// Overrides are the command line's changes to a scenario.
type Overrides struct {
	Set      []string // key=value; strings need no quotes, and key=[a,b] sweeps
	Clients  []int    // replaces the scenario's client counts
	Variants []string // keeps only these variants
	Seed     *int64
	Machine  string // a bundled machine that takes the place of the file's
}

func (r planReader) override(p *Plan, o Overrides) {
	if len(o.Variants) > 0 {
		r.keepVariants(p, o.Variants)
	}
	if o.Machine != "" {
		r.moveTo(p, o.Machine)
	}
	for _, assignment := range o.Set {
		r.setFlag(p, assignment)
	}
	if o.Seed != nil {
		seed := document.Loose(remark.Place{Source: "--seed"}, strconv.FormatInt(*o.Seed, 10), false)
		p.Flags = append(p.Flags, r.Setting(r.Keys.Find("run.seed"), seed))
	}
	if len(o.Clients) > 0 {
		p.Clients, p.Reshaped = r.Clients(document.Loose(remark.Place{Source: "--clients"}, document.Spell(o.Clients), true)), true
	}
}

// moveTo puts a scenario on another machine. What belongs to the old one goes:
// its keys, its measurements, and the limits that its runs had.
func (r planReader) moveTo(p *Plan, machine string) {
	p.Tables = slices.DeleteFunc(p.Tables, func(s keys.Setting) bool {
		name := s.Key.Name
		return strings.HasPrefix(name, "machine.") || name == "postgres.max_connections" || name == "workload.client_threads"
	})
	r.setKey(p, r.Keys.Find("machine.preset"), document.Loose(remark.Place{Source: "--machine"}, machine, false))
	p.measured, p.Fit, p.Source, p.Reshaped, p.moved = nil, nil, "", true, true
	if p.Title != "" {
		p.Title += ", moved to " + machine
	}
}

func (r planReader) keepVariants(p *Plan, wanted []string) {
	names := p.variantNames()
	for _, name := range wanted {
		if remark.IndexFold(names, name) < 0 {
			r.Mistakes.Add(remark.Place{Source: "--variant"}, "there is no variant %s%s", remark.Excerpt(name), remark.Alternatives(name, names))
			return
		}
	}
	p.Variants = slices.DeleteFunc(p.Variants, func(v Variant) bool { return remark.IndexFold(wanted, v.Name) < 0 })
	p.Reshaped = true
}

func (r planReader) setFlag(p *Plan, assignment string) {
	at := remark.Place{Source: "--set " + remark.Excerpt(assignment)}
	name, text, hasValue := cutAssignment(assignment)
	if !hasValue {
		r.Mistakes.Add(at, "write key=value, such as postgres.shared_buffers=8GB")
		return
	}
	if name == "clients" {
		p.Clients, p.Reshaped = r.Clients(document.Loose(at, text, true)), true
		return
	}
	if slices.Contains(keys.OwnNames, name) {
		r.Mistakes.Add(at, "%s can be set only in the file", name)
		return
	}
	known := r.Keys.Find(name)
	written := document.Loose(at, text, known != nil && known.TakesList())
	written.Name = name
	r.EachKey([]*document.Node{written}, func(k *keys.Key, n *document.Node) { r.setKey(p, k, n) })
}

// WithoutKey returns the overrides less any --set of a key.
func WithoutKey(o Overrides, name string) Overrides {
	o.Set = slices.DeleteFunc(slices.Clone(o.Set), func(assignment string) bool {
		flagged, _, _ := cutAssignment(assignment)
		return flagged == name
	})
	return o
}

func cutAssignment(assignment string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(assignment, "=")
	return strings.ToLower(strings.Trim(name, ` "`)), value, ok
}

func (r planReader) setKey(p *Plan, k *keys.Key, n *document.Node) {
	for _, v := range p.Variants {
		if s := v.Settings.Find(k.Name); s != nil {
			r.Mistakes.Add(n.At, "variant %s sets %s at %s, and would override this; change it there", remark.Excerpt(v.Name), k.Name, s.Written.At)
			return
		}
	}
	swept := p.axisOf(k.Name)
	if sweeps := n.IsList() && !k.TakesList(); !sweeps && swept < 0 {
		p.Flags = append(p.Flags, r.Setting(k, n))
		return
	} else if !sweeps {
		// The key stays swept, so the point is named as it is in the whole sweep.
		n = &document.Node{At: n.At, Children: []*document.Node{n}}
	}
	p.Reshaped = true
	if a, ok := r.axis(k, n); ok && swept >= 0 {
		p.Sweep[swept] = a
	} else if ok {
		p.Sweep = append(p.Sweep, a)
	}
}
