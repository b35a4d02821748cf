package scenarios

import (
	"fmt"
	"iter"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
)

const maxPoints = 100_000

// points spreads a plan out, and checks each combination of settings.
func (r *reader) points(p *plan) []Point {
	total := float64(max(len(p.clients), 1)) * float64(len(p.variants))
	for _, a := range p.sweep {
		total *= float64(len(a.values))
	}
	if total > maxPoints {
		at := p.at
		if len(p.sweep) > 0 {
			at = p.sweep[0].at
		}
		r.mistakes.add(at, "the sweep, the variants and the clients make %.0f points, over the limit of %d", total, maxPoints)
		return nil
	}
	measured := p.measuredCurves()
	setups := resolver{library: r.library, bases: map[string]*settings.Setup{}}
	findings := findings{reader: r, plan: p, byRemark: map[remark]*finding{}}
	points := make([]Point, 0, int(total))
	mostClients := slices.Max(append([]int{1}, p.clients...))
	var user layer
	for cell, where := range p.cells() {
		for _, v := range p.variants {
			user = append(append(append(append(user[:0], p.tables...), p.flags...), cell...), v.settings...)
			setup, problems, err := setups.resolve(user, mostClients)
			if err != nil {
				r.mistakes.add(p.at, "a bundled file is faulty: %v", err)
				return nil
			}
			findings.note(problems, user, v.Name)
			var curve map[int]*Measured
			if len(measured) > 0 {
				curve = measured[p.curveOf(v.Name, where)]
			}
			for _, clients := range p.clients {
				points = append(points, Point{settings.Point{Setup: setup, Clients: clients}, v.Name, where, curve[clients]})
			}
		}
	}
	findings.report()
	return points
}

// cells yields each combination of swept values; the last key changes fastest.
func (p *plan) cells() iter.Seq2[layer, map[string]any] {
	return func(yield func(layer, map[string]any) bool) {
		cell := make(layer, len(p.sweep))
		labels := make([]any, len(p.sweep))
		var fill func(depth int) bool
		fill = func(depth int) bool {
			if depth == len(p.sweep) {
				where := make(map[string]any, len(cell))
				for i, s := range cell {
					where[s.key.name] = labels[i]
				}
				return yield(cell, where)
			}
			for _, s := range p.sweep[depth].values {
				cell[depth], labels[depth] = s, s.label()
				if !fill(depth + 1) {
					return false
				}
			}
			return true
		}
		fill(0)
	}
}

// resolver lays a user's settings over the defaults.
type resolver struct {
	library *library
	bases   map[string]*settings.Setup // the defaults for each choice of presets
}

// resolve returns a setup and what is wrong with it at the largest client count.
func (r *resolver) resolve(user layer, clients int) (*settings.Setup, []settings.Problem, error) {
	base, err := r.base(user)
	if err != nil {
		return nil, nil, err
	}
	setup := *base
	user.applyTo(fieldsOf(&setup))
	problems := fitTopology(&setup.Machine, &base.Machine, user.mentions)
	if problems == nil {
		problems = settings.Point{Setup: &setup, Clients: clients}.Check(user.mentions)
	}
	problems = append(problems, optionProblems(&setup.Postgres)...)
	if slots := setup.Postgres.MaxConnections; slots != 0 && slots < clients {
		problems = append(problems, settings.Problem{
			Keys:    []string{"postgres.max_connections"},
			Message: fmt.Sprintf("postgres.max_connections is %d, too few for %d clients; raise it, or leave it out to let it grow", slots, clients),
		})
	}
	return &setup, problems, nil
}

func (r *resolver) base(user layer) (*settings.Setup, error) {
	choice := ""
	for _, s := range user {
		if s.key.presets != "" && s.value.IsValid() {
			choice += s.key.name + "=" + s.value.String() + " "
		}
	}
	if r.bases[choice] == nil {
		defaults, err := r.library.under(user)
		if err != nil {
			return nil, err
		}
		r.bases[choice] = &settings.Setup{}
		defaults.applyTo(fieldsOf(r.bases[choice]))
	}
	return r.bases[choice], nil
}
