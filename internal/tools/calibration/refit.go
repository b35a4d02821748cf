package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/fit"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

func (p project) refitScenarios(ctx context.Context) error {
	s, err := p.space()
	if err != nil {
		return err
	}
	return p.refitScenariosWith(ctx, s, s.present)
}

// refitScenariosWith does what bufsim calibrate does, for each scenario that fits only its CPU cost.
// The constants come as settings, since this program holds the presets as they were when it was built.
func (p project) refitScenariosWith(ctx context.Context, s *space, places []float64) error {
	curves, err := p.curves(func(*scenarios.Measured) bool { return true })
	if err != nil {
		return err
	}
	var refits []func() error
	var anchors []scenarios.Point
	for _, c := range curves {
		constants := s.reachingCurve(c)
		if len(constants) == 0 || !c.fitsOnlyCPU() {
			continue
		}
		trial, err := c.with(slices.Concat(s.settings(constants, places), p.set))
		if err != nil {
			return err
		}
		anchors = append(anchors, trial.Points[c.anchor])
		refits = append(refits, func() error {
			if err := p.refit(ctx, c, trial); err != nil {
				return fmt.Errorf("%s is unchanged: %w", c.name, err)
			}
			return nil
		})
	}
	return p.inParallel(anchors, len(refits), func(i int) error { return refits[i]() })
}

// fitsOnlyCPU is false where clients think, since throughput then says little of the CPU cost.
func (c *curve) fitsOnlyCPU() bool {
	return c.anchor >= 0 && slices.Equal(c.scenario.Fit, []string{cpuKey}) && c.scenario.Points[c.anchor].Workload.ThinkTime == 0
}

// refit writes the CPU cost that suits trial to the curve's file.
func (p project) refit(ctx context.Context, c *curve, trial *scenarios.Scenario) error {
	problem, err := fit.NewProblem(trial)
	if err != nil {
		return err
	}
	outcome, err := problem.Solve(ctx, p.simulate)
	if err != nil {
		return err
	}
	const poorFit = 0.1
	for _, point := range outcome.Results.Points {
		if math.Abs(math.Log(point.Throughput/point.Measured.Throughput)) > poorFit {
			return errors.New("with the new constants no CPU cost gives its fitted point")
		}
	}
	changed, err := c.scenario.With(outcome.Values) // the outcome's own text would hold the constants too
	if err != nil {
		return err
	}
	return experiment.WriteWhole(c.file, []byte(changed.Text()))
}

// simulate is a fit.Simulate that takes one point at a time, since the curves run in parallel.
func (p project) simulate(ctx context.Context, s *scenarios.Scenario, positions []int) (*results.Results, error) {
	r, err := experiment.Runner{Model: p.model, Jobs: 1}.Run(ctx, s, positions)
	if err != nil {
		return nil, err
	}
	if failed := r.Failures(); len(failed) > 0 {
		return nil, errors.New(r.Points[failed[0]].Error)
	}
	return r, nil
}
