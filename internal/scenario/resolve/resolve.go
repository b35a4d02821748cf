// Package resolve makes one setup from a user's settings and the presets, and says what is wrong with the combination.
package resolve

import (
	"slices"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/settings"
)

// Resolver lays a user's settings over the defaults.
type Resolver struct {
	library     *presets.Library
	mostClients int
	bases       map[string]*settings.Setup // the defaults for each choice of presets

	user  keys.Layer            // being resolved
	isSet func(key string) bool // asks user; made once, since a sweep has many setups
}

// New returns a resolver for setups that run with up to mostClients.
func New(l *presets.Library, mostClients int) *Resolver {
	r := &Resolver{library: l, mostClients: mostClients, bases: map[string]*settings.Setup{}}
	r.isSet = func(key string) bool { return r.user.Mentions(key) }
	return r
}

// Resolve returns a setup and what is wrong with it at the largest client count.
func (r *Resolver) Resolve(user keys.Layer) (*settings.Setup, []settings.Problem, error) {
	base, err := r.base(user)
	if err != nil {
		return nil, nil, err
	}
	setup := *base
	r.user = user
	user.ApplyTo(keys.FieldsOf(&setup))
	if pg := &setup.Postgres; pg.FastPathFollowsMaxLocks && !r.isSet("postgres.fast_path_slots") {
		pg.FastPathSlots = settings.FastPathFor(pg.MaxLocksPerTransaction)
	}
	if r.isSet("run.min_transactions") && !r.isSet("run.shortcuts") {
		setup.Run.Shortcuts = false
	}
	problems := fitTopology(&setup.Machine, &base.Machine, r.isSet)
	problems = append(problems, settings.Point{Setup: &setup, Clients: r.mostClients}.Check(r.isSet)...)
	return &setup, append(problems, optionProblems(&setup.Postgres)...), nil
}

// OnlyTooCrowded reports whether the last setup's mistakes all come from its largest client count, and p has none.
func (r *Resolver) OnlyTooCrowded(p settings.Point, all []settings.Problem) bool {
	if p.Clients >= r.mostClients {
		return false
	}
	mistakes := func(problems []settings.Problem) int {
		return len(slices.DeleteFunc(slices.Clone(problems), func(problem settings.Problem) bool { return problem.Warning }))
	}
	crowded := settings.Point{Setup: p.Setup, Clients: r.mostClients}
	return mistakes(p.Check(r.isSet)) == 0 && mistakes(crowded.Check(r.isSet)) == mistakes(all)
}

func (r *Resolver) base(user keys.Layer) (*settings.Setup, error) {
	choice := make([]byte, 0, 256)
	for _, s := range user {
		if presets.ChoosesFile(s.Key) && s.Value.IsValid() {
			choice = append(append(choice, s.Key.Name...), '=')
			choice = append(append(choice, s.Value.String()...), ' ')
		}
	}
	if base := r.bases[string(choice)]; base != nil {
		return base, nil
	}
	defaults, err := r.library.Under(user)
	if err != nil {
		return nil, err
	}
	base := &settings.Setup{}
	defaults.ApplyTo(keys.FieldsOf(base))
	r.bases[string(choice)] = base
	return base, nil
}
