package experiment

import (
	"context"
	"errors"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// Runner measures scenarios. No result depends on any of its fields but Model.
type Runner struct {
	Model Model
	Jobs  int
	// Saved, if not nil, keeps each point as it finishes and supplies those that earlier runs have finished.
	Saved *SavedPoints
	// Progress, if not nil, watches a run that has saved points of total done
	// already. The function that it returns is called as each further one ends.
	Progress func(saved, total int) (advance func())
	// Finished, if not nil, sees each of those further points. Jobs call it concurrently, so it may read no other point's figures.
	Finished func(*results.Results, *results.Point)
}

// RunAll is Run for every point of s.
func (r Runner) RunAll(ctx context.Context, s *scenarios.Scenario) (*results.Results, error) {
	return r.Run(ctx, s, allPositions(s.Points))
}

func allPositions(points []scenarios.Point) []int {
	positions := make([]int, len(points))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Run measures the points of s at the given indexes. A point that fails is in the
// results with its error; Run itself fails when it is interrupted or cannot save a point.
func (r Runner) Run(ctx context.Context, s *scenarios.Scenario, positions []int) (*results.Results, error) {
	all, err := Describe(s, positions)
	if err != nil {
		return nil, err
	}
	var pending []int
	for _, i := range workOrder(all, r.headStart(s)) {
		if all.Points[i].Figures = r.Saved.load(s.Points[positions[i]].Point); all.Points[i].Figures == nil {
			pending = append(pending, i)
		}
	}
	advance := func() {}
	if r.Progress != nil {
		advance = r.Progress(len(positions)-len(pending), len(positions))
	}

	err = InParallel(ctx, r.Jobs, len(pending), func(ctx context.Context, job int) error {
		defer advance()
		into := &all.Points[pending[job]]
		figures, err := r.measure(ctx, s.Points[positions[pending[job]]].Point)
		if into.Figures = figures; err != nil {
			into.Error = err.Error()
		}
		if err = fatal(ctx, err); err == nil && r.Finished != nil {
			r.Finished(all, into)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range all.Points {
		all.Points[i].FillRange()
	}
	all.FillChanges()
	return all, nil
}

// measure simulates a point, unless that has been saved.
func (r Runner) measure(ctx context.Context, p settings.Point) (*results.Figures, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if figures := r.Saved.load(p); figures != nil {
		return figures, nil
	}
	figures, err := r.Model.measureSafely(ctx, p)
	if err != nil {
		return nil, err
	}
	return figures, r.Saved.save(p, figures)
}

// fatal returns what ends the whole run after a point's error, or nil if the other points can go on.
func fatal(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, errCannotSave) {
		return err
	}
	return ctx.Err()
}
