// Package fit finds the values that a benchmark's report leaves out, such as
// the CPU time of a transaction, from its measured throughput.
//
// Only the baseline variant is ever simulated, so what the results say about
// a patch stays a prediction.
package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

// Simulate measures a scenario's points at the given indexes, all of them or none.
type Simulate func(ctx context.Context, s *scenarios.Scenario, positions []int) (*results.Results, error)

// Problem is a scenario that can be calibrated.
type Problem struct {
	scenario *scenarios.Scenario
	targets  []int // indexes of the points to match
	unknowns []unknown
	warnings []string
}

// unknown is a value to fit. All three figures are logarithms, since a value's
// effect on throughput is more nearly a power than a straight line.
type unknown struct {
	key              string
	start, low, high float64
}

// Outcome is the best fit found.
type Outcome struct {
	Scenario    *scenarios.Scenario // with the values filled in
	Values      map[string]string
	Results     *results.Results // of the fitted points
	Simulations int              // sets of values tried
	Warnings    []string
}

// NewProblem checks s against the rules for fitting, without simulating.
func NewProblem(s *scenarios.Scenario) (*Problem, error) {
	if len(s.Fit) == 0 {
		return nil, fmt.Errorf("it names nothing to fit; add a line at its top, such as fit = [%q]", cpuKey)
	}
	p := &Problem{scenario: s}
	p.chooseTargets()
	if len(p.targets) == 0 {
		return nil, fmt.Errorf("no point of its baseline, %s, has a [[measured]] figure to fit to", s.Variants[0].Name)
	}
	if len(s.Fit) > len(p.targets) {
		return nil, fmt.Errorf("%s cannot determine %d values; name fewer in fit, or more of the baseline's client counts in fitted",
			results.Count(len(p.targets), "point"), len(s.Fit))
	}
	for _, key := range s.Fit {
		u, err := newUnknown(key, s.Points[p.targets[0]])
		if err != nil {
			return nil, err
		}
		p.unknowns = append(p.unknowns, u)
	}
	return p, nil
}

// chooseTargets takes the baseline's points that are marked as fitted or,
// without any, those at its lowest measured client count.
func (p *Problem) chooseTargets() {
	points := p.scenario.Points
	var measured []int
	for i, point := range points {
		if point.Measured != nil && point.Variant == p.scenario.Variants[0].Name {
			measured = append(measured, i)
		}
	}
	p.targets = slices.DeleteFunc(slices.Clone(measured), func(i int) bool { return !points[i].Measured.Fitted })
	if len(p.targets) > 0 || len(measured) == 0 {
		return
	}
	lowest := points[slices.MinFunc(measured, func(a, b int) int { return points[a].Clients - points[b].Clients })].Clients
	p.targets = slices.DeleteFunc(measured, func(i int) bool { return points[i].Clients != lowest })
	p.warnings = append(p.warnings, fmt.Sprintf("no point is marked as fitted, so the fit is to the lowest client count; "+
		"add fitted = [%d] to the baseline's [[measured]], or results will call it predicted", lowest))
}

const cpuKey = "workload.cpu_per_transaction"

func newUnknown(key string, first scenarios.Point) (unknown, error) {
	start, low, high, _ := keys.Numeric(first.Point, key)
	if start == 0 && key == cpuKey {
		// It is "auto". Guess that most of each busy core's time is this work.
		busyCores := float64(min(first.Clients, first.Machine.Cores))
		perSecond := first.Measured.Throughput / first.Workload.Throughput(1)
		start = min(max(float64(0.8*busyCores)*float64(sim.Second)/perSecond, low), high)
	}
	if start <= 0 {
		return unknown{}, fmt.Errorf("%s needs a value above zero for the fit to start from", key)
	}
	if low <= 0 {
		low = start / 1000 // a logarithm cannot reach zero
	}
	return unknown{key, exact.Log(start), exact.Log(low), exact.Log(high)}, nil
}

// errRefused marks values that make no sense with the scenario's other settings.
var errRefused = errors.New("the scenario refuses these values")

// attempt is one set of values, simulated.
type attempt struct {
	Outcome
	at     []float64 // logarithms of the values, as rounded for the scenario
	misses []float64 // for each target, log(simulated / measured)
	noise  float64   // the widest relative interval among the targets
}

func (p *Problem) spell(at []float64) map[string]string {
	values := map[string]string{}
	for i, u := range p.unknowns {
		values[u.key] = scenarios.Spell(u.key, exact.Exp(at[i]))
	}
	return values
}

func (p *Problem) try(ctx context.Context, simulate Simulate, values map[string]string) (*attempt, error) {
	changed, err := p.scenario.With(values)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errRefused, err)
	}
	a := &attempt{Outcome: Outcome{Scenario: changed, Values: values}}
	for _, u := range p.unknowns {
		value, _, _, _ := keys.Numeric(changed.Points[p.targets[0]].Point, u.key)
		a.at = append(a.at, max(exact.Log(value), u.low))
	}
	if a.Results, err = simulate(ctx, changed, p.targets); err != nil {
		return nil, err
	}
	for i, point := range a.Results.Points {
		if point.Throughput <= 0 {
			return nil, fmt.Errorf("%w: no transaction finishes at %s", errRefused, a.Results.Label(&a.Results.Points[i]))
		}
		a.misses = append(a.misses, exact.Log(point.Throughput/point.Measured.Throughput))
		a.noise = max(a.noise, point.HalfInterval()/point.Throughput)
	}
	return a, nil
}
