package experiment

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// Comparison is two points of a scenario, by their indexes.
type Comparison struct{ Base, Other int }

// Comparisons returns each variant's points with the baseline's. With one variant they
// are the points along a swept key, each with that at the key's first value.
func Comparisons(s *scenarios.Scenario, along string) (all []Comparison) {
	stride, values := len(s.Clients), len(s.Variants)
	if values == 1 {
		for _, axis := range slices.Backward(s.Sweep) {
			if axis.Key == along {
				values = len(axis.Values)
				break
			}
			stride *= len(axis.Values)
		}
	}
	for i := range s.Points {
		if value := i / stride % values; value > 0 {
			all = append(all, Comparison{i - value*stride, i})
		}
	}
	return all
}

// Judge repeats comparisons on so many members of the ensemble, and gives each change in found its verdict.
func (r Runner) Judge(ctx context.Context, s *scenarios.Scenario, found *results.Results, comparisons []Comparison, members int) error {
	points := map[int]*results.Point{}
	for i := range found.Points {
		if found.Shard != nil {
			points[found.Shard.Positions[i]] = &found.Points[i]
		} else {
			points[i] = &found.Points[i]
		}
	}
	comparisons = slices.DeleteFunc(slices.Clone(comparisons), func(c Comparison) bool { return points[c.Other] == nil || points[c.Other].Failed() })
	e := &ensemble{runner: r, scenario: s, measured: map[string]func() (*results.Figures, error){}}
	for i, p := range points {
		if !p.Failed() {
			e.measured[trialKey(i, nil)] = func() (*results.Figures, error) { return p.Figures, nil }
		}
	}
	advance := func() {}
	if r.Progress != nil {
		advance = r.Progress(0, len(comparisons)*(members+1))
	}
	// The members come first and by themselves, so that one comparison keeps all the jobs busy.
	err := InParallel(ctx, r.Jobs, len(comparisons)*members, func(ctx context.Context, job int) error {
		defer advance()
		_, err := e.change(ctx, comparisons[job/members], wholly(job%members))
		return err
	})
	if err != nil {
		return err
	}
	err = InParallel(ctx, r.Jobs, len(comparisons), func(ctx context.Context, job int) (err error) {
		defer advance()
		p := points[comparisons[job].Other]
		if p.Ensemble, err = e.judge(ctx, comparisons[job], members); p.Ensemble == nil {
			p.Warnings = append(p.Warnings, "there is no verdict: on some machine of the ensemble this point or its baseline failed, or finished nothing")
		}
		return err
	})
	found.FillChanges()
	if found.Shard != nil { // so that merge refuses shards with another ensemble
		found.Shard.Scenario += fmt.Sprint("-", members)
	}
	return err
}

// ensemble simulates points on other machines, each only once.
type ensemble struct {
	runner   Runner
	scenario *scenarios.Scenario

	mutex    sync.Mutex
	measured map[string]func() (*results.Figures, error)
}

// blend is a machine that has some keys from one member, and the others from another.
type blend struct {
	rest, donor int
	donated     []string
}

// presets stands for the machine as the scenario has it, among the members.
const presets = -1

func wholly(member int) blend { return blend{rest: member, donor: presets} }

func alternatives(p scenarios.Point, member int) ([]settings.Alternative, error) {
	if member == presets {
		return nil, nil
	}
	return p.Alternatives(member)
}

func (b blend) alternatives(p scenarios.Point) ([]settings.Alternative, error) {
	isDonated := func(a settings.Alternative) bool { return slices.Contains(b.donated, a.Key) }
	rest, err := alternatives(p, b.rest)
	if err != nil {
		return nil, err
	}
	donor, err := alternatives(p, b.donor)
	return append(slices.DeleteFunc(rest, isDonated), slices.DeleteFunc(donor, func(a settings.Alternative) bool { return !isDonated(a) })...), err
}

func trialKey(position int, all []settings.Alternative) string {
	values := map[string]string{}
	for _, a := range all {
		values[a.Key] = a.Value
	}
	return fmt.Sprint(position, values)
}

// change returns nil if either point fails on that machine, or finishes nothing.
func (e *ensemble) change(ctx context.Context, c Comparison, machine blend) (*results.Change, error) {
	var pair [2]results.Point
	for i, position := range []int{c.Base, c.Other} {
		point := e.scenario.Points[position]
		all, err := machine.alternatives(point)
		if err != nil {
			return nil, err
		}
		setup := *point.Setup
		for _, a := range all {
			a.Apply(&setup)
		}
		point.Setup = &setup
		key := trialKey(position, all)
		e.mutex.Lock()
		if e.measured[key] == nil {
			e.measured[key] = sync.OnceValues(func() (*results.Figures, error) { return e.runner.measure(ctx, point.Point) })
		}
		measure := e.measured[key]
		e.mutex.Unlock()
		if pair[i].Figures, err = measure(); err != nil {
			return nil, fatal(ctx, err)
		}
		pair[i].Unit = string(setup.Workload.Unit)
	}
	return results.Compare(&pair[0], &pair[1]), nil
}

func (e *ensemble) judge(ctx context.Context, c Comparison, members int) (*results.Ensemble, error) {
	base := e.scenario.Points[c.Base]
	judged := &results.Ensemble{Variant: base.Variant, Where: base.Where()}
	var changes []results.Change
	for member := presets; member < members; member++ {
		change, err := e.change(ctx, c, wholly(member))
		if err != nil || change == nil {
			return nil, err
		}
		changes, judged.Ratios = append(changes, *change), append(judged.Ratios, change.Ratio)
	}
	if judged.Verdict = results.Judge(changes); judged.Verdict != results.Fragile {
		return judged, nil
	}
	lowest, highest := slices.Index(judged.Ratios, slices.Min(judged.Ratios)), slices.Index(judged.Ratios, slices.Max(judged.Ratios))
	var err error
	judged.DecidedBy, err = e.decider(ctx, c, blend{rest: presets + lowest, donor: presets + highest}, changes[lowest], changes[highest])
	return judged, err
}
