package scenarios

import (
	"iter"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

const maxPoints = results.MaxPoints

// points spreads a plan out, and checks each combination of settings.
func (r *reader) points(p *plan) []Point {
	cells := 1.0 // an int could overflow
	for _, a := range p.sweep {
		cells *= float64(len(a.values))
	}
	total := cells * float64(len(p.variants)) * float64(max(len(p.clients), 1))
	if total > maxPoints {
		at := p.at
		if len(p.sweep) > 0 {
			at = p.sweep[0].at
		}
		r.mistakes.add(at, "the sweep, the variants and the clients make %.15g points, over the limit of %d", total, maxPoints)
		return nil
	}
	measured := p.measuredCurves()
	setups := newResolver(r.library, slices.Max(append([]int{1}, p.clients...)))
	findings := findings{reader: r, plan: p, byRemark: map[remark]*finding{}, sound: map[string]bool{}}
	points := make([]Point, 0, int(total))
	var user layer
	for number := 0; number < int(cells) && !findings.full(); number++ {
		for i, v := range p.variants {
			here := Point{Variant: v.Name, cell: cell{p, number}, variant: i}
			user = here.cell.appendSettings(user[:0], v)
			setup, problems, err := setups.resolve(user)
			if err != nil {
				r.mistakes.add(p.at, "a bundled file is faulty: %v", err)
				return nil
			}
			impossible := findings.note(problems, user, v.Name)
			var curve map[int]*Measured
			if len(measured) > 0 {
				curve = measured[p.curveOf(v.Name, here.Where())]
			}
			for _, clients := range p.clients {
				here.Point, here.Measured = settings.Point{Setup: setup, Clients: clients, Impossible: impossible}, curve[clients]
				if impossible != "" && clients < setups.mostClients && setups.onlyTooCrowded(here.Point, problems) {
					here.Impossible = ""
				}
				points = append(points, here)
			}
		}
	}
	findings.report()
	return points
}

// cell is one combination of a plan's swept values. They are numbered from 0, and the last key changes fastest.
type cell struct {
	plan   *plan
	number int
}

// choices yields each swept key with the index of its value.
func (c cell) choices() iter.Seq2[*axis, int] {
	return func(yield func(*axis, int) bool) {
		if c.plan == nil {
			return
		}
		stride := 1
		for _, a := range c.plan.sweep {
			stride *= len(a.values)
		}
		for i := range c.plan.sweep {
			a := &c.plan.sweep[i]
			stride /= len(a.values)
			if !yield(a, c.number/stride%len(a.values)) {
				return
			}
		}
	}
}

// appendSettings adds all that the user set for a variant in this cell, weakest first.
func (c cell) appendSettings(user layer, v variant) layer {
	user = append(append(user, c.plan.tables...), c.plan.flags...)
	for a, i := range c.choices() {
		user = append(user, a.values[i])
	}
	return append(user, v.settings...)
}

// resolver lays a user's settings over the defaults.
type resolver struct {
	library     *library
	mostClients int
	bases       map[string]*settings.Setup // the defaults for each choice of presets

	user  layer                 // being resolved
	isSet func(key string) bool // asks user; made once, since a sweep has many setups
}

func newResolver(l *library, mostClients int) *resolver {
	r := &resolver{library: l, mostClients: mostClients, bases: map[string]*settings.Setup{}}
	r.isSet = func(key string) bool { return r.user.mentions(key) }
	return r
}

// resolve returns a setup and what is wrong with it at the largest client count.
func (r *resolver) resolve(user layer) (*settings.Setup, []settings.Problem, error) {
	base, err := r.base(user)
	if err != nil {
		return nil, nil, err
	}
	setup := *base
	r.user = user
	user.applyTo(fieldsOf(&setup))
	if pg := &setup.Postgres; pg.FastPathFollowsMaxLocks && !r.isSet("postgres.fast_path_slots") {
		pg.FastPathSlots = settings.FastPathFor(pg.MaxLocksPerTransaction)
	}
	problems := fitTopology(&setup.Machine, &base.Machine, r.isSet)
	problems = append(problems, settings.Point{Setup: &setup, Clients: r.mostClients}.Check(r.isSet)...)
	return &setup, append(problems, optionProblems(&setup.Postgres)...), nil
}

// onlyTooCrowded reports whether the last setup's mistakes all come from its largest client count, and p has none.
func (r *resolver) onlyTooCrowded(p settings.Point, all []settings.Problem) bool {
	mistakes := func(problems []settings.Problem) int {
		return len(slices.DeleteFunc(slices.Clone(problems), func(problem settings.Problem) bool { return problem.Warning }))
	}
	crowded := settings.Point{Setup: p.Setup, Clients: r.mostClients}
	return mistakes(p.Check(r.isSet)) == 0 && mistakes(crowded.Check(r.isSet)) == mistakes(all)
}

func (r *resolver) base(user layer) (*settings.Setup, error) {
	choice := make([]byte, 0, 256)
	for _, s := range user {
		if (s.key.presets != "" || s.key.name == kernelKey) && s.value.IsValid() {
			choice = append(append(choice, s.key.name...), '=')
			choice = append(append(choice, s.value.String()...), ' ')
		}
	}
	if base := r.bases[string(choice)]; base != nil {
		return base, nil
	}
	defaults, err := r.library.under(user)
	if err != nil {
		return nil, err
	}
	base := &settings.Setup{}
	defaults.applyTo(fieldsOf(base))
	r.bases[string(choice)] = base
	return base, nil
}
