package scenarios

import (
	"slices"
	"strconv"
	"strings"
)

// Overrides are the command line's changes to a scenario.
type Overrides struct {
	Set      []string // key=value; strings need no quotes, and key=[a,b] sweeps
	Clients  []int    // replaces the scenario's client counts
	Variants []string // keeps only these variants
	Seed     *int64
	Machine  string // a bundled machine that takes the place of the file's
}

func (r *reader) override(p *plan, o Overrides) {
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
		seed := looseValue(place{source: "--seed"}, strconv.FormatInt(*o.Seed, 10), false)
		p.flags = append(p.flags, r.setting(r.library.keys.find("run.seed"), seed))
	}
	if len(o.Clients) > 0 {
		p.clients, p.reshaped = r.clients(looseValue(place{source: "--clients"}, spellTOML(o.Clients), true)), true
	}
}

// moveTo puts a scenario on another machine. What belongs to the old one goes:
// its keys, its measurements, and the limits that its runs had.
func (r *reader) moveTo(p *plan, machine string) {
	p.tables = slices.DeleteFunc(p.tables, func(s setting) bool {
		name := s.key.name
		return strings.HasPrefix(name, "machine.") || name == "postgres.max_connections" || name == "workload.client_threads"
	})
	r.setKey(p, r.library.keys.find("machine.preset"), looseValue(place{source: "--machine"}, machine, false))
	p.measured, p.fit, p.source, p.reshaped, p.moved = nil, nil, "", true, true
	if p.title != "" {
		p.title += ", moved to " + machine
	}
}

func (r *reader) keepVariants(p *plan, wanted []string) {
	names := p.variantNames()
	for _, name := range wanted {
		if indexFold(names, name) < 0 {
			r.mistakes.add(place{source: "--variant"}, "there is no variant %s%s", excerpt(name), alternatives(name, names))
			return
		}
	}
	p.variants = slices.DeleteFunc(p.variants, func(v variant) bool { return indexFold(wanted, v.Name) < 0 })
	p.reshaped = true
}

func (r *reader) setFlag(p *plan, assignment string) {
	at := place{source: "--set " + excerpt(assignment)}
	name, text, hasValue := cutAssignment(assignment)
	if !hasValue {
		r.mistakes.add(at, "write key=value, such as postgres.shared_buffers=8GB")
		return
	}
	if name == "clients" {
		p.clients, p.reshaped = r.clients(looseValue(at, text, true)), true
		return
	}
	if slices.Contains(scenarioKeys, name) {
		r.mistakes.add(at, "%s can be set only in the file", name)
		return
	}
	known := r.library.keys.find(name)
	written := looseValue(at, text, known != nil && isList(known.typ))
	written.name = name
	r.eachKey(r.library.keys, "", []*node{written}, func(k *key, n *node) { r.setKey(p, k, n) })
}

func cutAssignment(assignment string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(assignment, "=")
	return strings.ToLower(strings.Trim(name, ` "`)), value, ok
}

func (r *reader) setKey(p *plan, k *key, n *node) {
	for _, v := range p.variants {
		if s := v.settings.find(k.name); s != nil {
			r.mistakes.add(n.at, "variant %s sets %s at %s, and would override this; change it there", excerpt(v.Name), k.name, s.written.at)
			return
		}
	}
	swept := p.axisOf(k.name)
	if sweeps := n.isList() && !isList(k.typ); !sweeps && swept < 0 {
		p.flags = append(p.flags, r.setting(k, n))
		return
	} else if !sweeps {
		// The key stays swept, so the point is named as it is in the whole sweep.
		n = &node{at: n.at, children: []*node{n}}
	}
	p.reshaped = true
	if a, ok := r.axis(k, n); ok && swept >= 0 {
		p.sweep[swept] = a
	} else if ok {
		p.sweep = append(p.sweep, a)
	}
}
