package experiment

import (
	"context"
	"fmt"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// Runner measures scenarios. No result depends on any of its fields but Model.
type Runner struct {
	Model Model
	Jobs  int
	// Saved, if not nil, keeps each point as it finishes and supplies those of an earlier attempt.
	Saved *SavedPoints
	// Progress, if not nil, watches a run that has saved points of total done
	// already. The function that it returns is called as each further one ends.
	Progress func(saved, total int) (advance func())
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
		if r.Saved != nil {
			all.Points[i].Figures = r.Saved.load(positions[i])
		}
		if all.Points[i].Figures == nil {
			pending = append(pending, i)
		}
	}
	advance := func() {}
	if r.Progress != nil {
		advance = r.Progress(len(positions)-len(pending), len(positions))
	}

	err = InParallel(ctx, r.Jobs, len(pending), func(ctx context.Context, job int) error {
		defer advance()
		return r.measure(ctx, s, positions[pending[job]], &all.Points[pending[job]])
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

func (r Runner) measure(ctx context.Context, s *scenarios.Scenario, position int, into *results.Point) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	figures, err := r.Model.measureSafely(ctx, s.Points[position].Point)
	if err != nil {
		into.Error = err.Error()
		return ctx.Err()
	}
	into.Figures = figures
	if r.Saved != nil {
		if err := r.Saved.save(position, figures); err != nil {
			return fmt.Errorf("cannot save a point: %w", err)
		}
	}
	return nil
}
