package main

import (
	"context"
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

const leftOutFile = "docs/reference/figures/left-out.md"

// leaveEachOut fits the planes without each machine in turn, and simulates its curves with those constants.
func (p project) leaveEachOut(ctx context.Context, s *space, all []*evidence, best []float64) error {
	curves, err := p.curves(notFitted)
	if err != nil {
		return err
	}
	byMachine := map[string][]*curve{}
	for _, c := range curves {
		byMachine[c.machine().Preset] = append(byMachine[c.machine().Preset], c)
	}
	var seen []observation
	var rows [][]string
	var total []*results.Results
	for _, machine := range slices.Sorted(maps.Keys(byMachine)) {
		places, err := placesWithout(machine, all, best)
		if err != nil {
			return err
		}
		var own []*results.Results
		for _, c := range byMachine[machine] {
			calibrated, uncalibrated, err := p.predict(ctx, c, s.settings(s.reachingCurve(c), places))
			if err != nil {
				return err
			}
			own, seen = append(own, calibrated), slices.Concat(seen, observe(machine, calibrated), observe(machine, uncalibrated))
		}
		rows = append(rows, append([]string{machine}, agreementCells(report.Score(own).Summary.Unfitted)...))
		total = append(total, own...)
	}
	text, err := page("Each machine left out of the fit",
		"A machine's published points, with constants that were fitted to the other machines only. A constant that no other\n"+
			"machine shares lies in the middle of its range. `"+command+" doubts` writes this page.",
		append(rows, append([]string{"all"}, agreementCells(report.Score(total).Summary.Unfitted)...)), append([]string{"Machine"}, agreementColumns...)...)
	return errors.Join(err, p.write(leftOutFile, text), p.writeObservations(seen), p.ranges(ctx))
}

// placesWithout returns the constants that are best on the planes of the other machines.
func placesWithout(machine string, all []*evidence, best []float64) ([]float64, error) {
	if !slices.ContainsFunc(all, func(e *evidence) bool { return e.machine == machine }) {
		return best, nil // it is never in the fit
	}
	return newProblem(all, best, farReach, func(e *evidence) float64 {
		if e.machine == machine {
			return 0
		}
		return 1
	}).solve()
}

// predict simulates a curve as a user would who has calibrated its CPU cost. If the curve
// has an anchor, it does so again in short runs with the default cost, as one who has not.
func (p project) predict(ctx context.Context, c *curve, set []string) (calibrated, uncalibrated *results.Results, err error) {
	s, err := p.anchored(ctx, c, set)
	if err == nil {
		calibrated, err = p.simulateMeasured(ctx, s, p.model)
	}
	if err != nil || c.anchor < 0 {
		return calibrated, nil, err
	}
	if s, err = c.with(append(set, cpuKey+"=auto")); err != nil {
		return nil, nil, err
	}
	short := p.model
	short.Measure = func(ctx context.Context, point settings.Point) (results.Figures, error) {
		return p.model.Measure(ctx, p.shorten(point))
	}
	uncalibrated, err = p.simulateMeasured(ctx, s, short)
	return calibrated, uncalibrated, err
}

func (p project) simulateMeasured(ctx context.Context, s *scenarios.Scenario, model experiment.Model) (*results.Results, error) {
	budget, err := model.Budget(s.Points, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	var positions []int
	for i, point := range s.Points {
		if point.Measured != nil {
			positions = append(positions, i)
		}
	}
	r, err := experiment.Runner{Model: model, Jobs: budget.Jobs}.Run(ctx, s, positions)
	if err == nil && len(r.Failures()) > 0 {
		failed := &r.Points[r.Failures()[0]]
		err = errors.New(s.Name + ": " + r.Label(failed) + ": " + failed.Error)
	}
	return r, err
}

// observe returns the errors of a machine's predicted points, and of their changes. r may be nil.
func observe(machine string, r *results.Results) (seen []observation) {
	if r == nil {
		return nil
	}
	baselines := r.Baselines()
	for i := range r.Points {
		p := &r.Points[i]
		if p.CalibratedAt > 0 && p.Measured.Fitted || p.Throughput == 0 {
			continue
		}
		miss := math.Log(p.Measured.Throughput / p.Throughput)
		seen = append(seen, observation{machine, ofPoint, miss, leastReach(p.Throughput, p.CI95, p.States...), p.Signals()})
		if base := baselines[p]; p.CalibratedAt > 0 && p.Change != nil && base != p {
			miss -= math.Log(base.Measured.Throughput / base.Throughput)
			seen = append(seen, observation{machine, ofChange, miss, leastReach(p.Change.Ratio, p.Change.CI95), results.ChangeSignals(base, p)})
		}
	}
	return seen
}

func leastReach(figure float64, interval [2]float64, states ...results.State) [2]float64 {
	span := results.Span(figure, interval, states...)
	return [2]float64{math.Log(figure / span[0]), math.Log(span[1] / figure)}
}
