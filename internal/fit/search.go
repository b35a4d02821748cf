package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/exact"
)

// All of these are differences of logarithms, and so nearly shares.
const (
	closeEnough  = 0.002 // root mean square miss at which to stop
	smallestStep = 0.002
	largestStep  = 2.0
	poorFit      = 0.05
)

const mostSteps = 10

// search takes Gauss-Newton steps. Simulations are slow, so it measures the
// slopes once, and then corrects them from each step's outcome (Broyden's
// method; with one value, the secant method).
type search struct {
	*Problem
	simulate Simulate
	tried    map[string]*attempt
	best     *attempt
	slopes   [][]float64 // for each unknown, its effect on each miss; nil if it has none
}

// Solve returns the values that bring the fitted points closest to their measured figures.
func (p *Problem) Solve(ctx context.Context, simulate Simulate) (*Outcome, error) {
	s := &search{Problem: p, simulate: simulate, tried: map[string]*attempt{}}
	var start []float64
	for _, u := range p.unknowns {
		start = append(start, u.start)
	}
	var err error
	if s.best, err = s.visit(ctx, start); err != nil {
		return nil, err
	}
	for i := range p.unknowns {
		slope, err := s.measureSlope(ctx, i)
		if err != nil {
			return nil, err
		}
		s.slopes = append(s.slopes, slope)
	}
	doubts := s.undetermined()
	if err := s.descend(ctx); err != nil {
		return nil, err
	}
	outcome := s.best.Outcome
	outcome.Simulations, outcome.Warnings = len(s.tried), slices.Concat(p.warnings, doubts, s.shortcomings())
	return &outcome, nil
}

// visit simulates a set of values, unless it rounds to one that it has seen.
func (s *search) visit(ctx context.Context, at []float64) (*attempt, error) {
	values := s.spell(at)
	key := fmt.Sprint(values) // which sorts the keys
	if s.tried[key] == nil {
		a, err := s.try(ctx, s.simulate, values)
		if err != nil {
			return nil, err
		}
		s.tried[key] = a
	}
	return s.tried[key], nil
}

// measureSlope moves one value, further and further until its effect stands out from the noise.
func (s *search) measureSlope(ctx context.Context, i int) ([]float64, error) {
	for _, step := range []float64{0.25, -0.25, largestStep, -largestStep} {
		at := slices.Clone(s.best.at)
		at[i] = s.unknowns[i].clamp(at[i] + step)
		probe, err := s.visit(ctx, at)
		if errors.Is(err, errRefused) {
			continue
		} else if err != nil {
			return nil, err
		}
		moved, effect := probe.at[i]-s.best.at[i], addScaled(probe.misses, -1, s.best.misses)
		if moved != 0 && max(slices.Max(effect), -slices.Min(effect)) > max(closeEnough, s.best.noise) {
			return scaled(1/moved, effect), nil
		}
	}
	return nil, nil
}

func (u unknown) clamp(at float64) float64 { return min(max(at, u.low), u.high) }

func (s *search) descend(ctx context.Context) error {
	reach := largestStep
	for range mostSteps {
		at := s.nextValues(reach)
		size := length(addScaled(at, -1, s.best.at))
		if rootMeanSquare(s.best.misses) <= closeEnough || size < smallestStep {
			break
		}
		next, err := s.visit(ctx, at)
		if errors.Is(err, errRefused) {
			reach = size / 2
			continue
		} else if err != nil {
			return err
		}
		if next == s.best {
			break // a whole number that cannot come closer
		}
		s.correctSlopes(next)
		if length(next.misses) < length(s.best.misses) {
			s.best = next
		} else {
			reach = size / 2
		}
	}
	return nil
}

// nextValues returns where the slopes say that the misses are least, within reach and range.
func (s *search) nextValues(reach float64) []float64 {
	slopes := slices.Clone(s.slopes)
	wanted := scaled(-1, s.best.misses)
	step := leastSquares(slopes, wanted)
	for i, u := range s.unknowns {
		if math.Abs(u.clamp(s.best.at[i]+step[i])-s.best.at[i]) < smallestStep && math.Abs(step[i]) >= smallestStep {
			slopes[i] = nil // it is against its limit, so the others must make do
			step = leastSquares(slopes, wanted)
		}
	}
	at := addScaled(s.best.at, reach/max(length(step), reach), step)
	for i, u := range s.unknowns {
		at[i] = u.clamp(at[i])
	}
	return at
}

// correctSlopes makes the least change to the slopes that accounts for next.
func (s *search) correctSlopes(next *attempt) {
	step := addScaled(next.at, -1, s.best.at)
	if dot(step, step) == 0 {
		return
	}
	surprise := addScaled(addScaled(next.misses, -1, s.best.misses), -1, combine(s.slopes, step, len(next.misses)))
	for i, slope := range s.slopes {
		if slope != nil {
			s.slopes[i] = addScaled(slope, step[i]/dot(step, step), surprise)
		}
	}
}

// undetermined warns of each value that has no effect, or one that the others could mimic.
func (s *search) undetermined() []string {
	var warnings []string
	for i, slope := range s.slopes {
		key := s.unknowns[i].key
		if slope == nil {
			warnings = append(warnings, "the fitted points cannot determine "+key+": it makes no difference to them, so it is left as it was")
			continue
		}
		others := slices.Clone(s.slopes)
		others[i] = nil
		mimicked := combine(others, leastSquares(others, slope), len(slope))
		if length(addScaled(slope, -1, mimicked)) < length(slope)/10 {
			warnings = append(warnings, "the fitted points cannot determine "+key+": other fitted values have the same effect on them; fit fewer values, or add a point where they differ")
		}
	}
	return warnings
}

func (s *search) shortcomings() []string {
	var warnings []string
	for i, u := range s.unknowns {
		if at := s.best.at[i]; s.slopes[i] != nil && min(at-u.low, u.high-at) < 0.01 {
			warnings = append(warnings, fmt.Sprintf("%s ended at the edge of its range, %s; something else in the scenario is probably wrong", u.key, s.best.Values[u.key]))
		}
	}
	if worst := slices.MaxFunc(s.best.misses, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }); math.Abs(worst) > poorFit {
		warnings = append(warnings, fmt.Sprintf("the fit is poor: a fitted point is still off by %+.1f%%", 100*(exact.Exp(worst)-1)))
	}
	return warnings
}
