package search

import (
	"context"
	"slices"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// shortened returns a model that measures about a tenth as long.
//
// It keeps all the repeats. They start at different phases of the clock pass and of the checkpoint, and some from a stall,
// so that one alone would be biased and could not show two states. A later full run can then use the same warm state too.
func shortened(model experiment.Model) experiment.Model {
	const (
		fraction    = 10
		coarser     = 4 // a little more than the root of the fraction, by which the noise grows
		fewestSteps = 1000
	)
	measure := model.Measure
	model.Measure = func(ctx context.Context, p settings.Point) (results.Figures, error) {
		setup := *p.Setup
		run := &setup.Run
		run.MinTransactions, run.MaxSteps = max(run.MinTransactions/fraction, 1), max(run.MaxSteps/fraction, fewestSteps)
		run.Precision = min(run.Precision*coarser, 1)
		p.Setup, p.KeepsLength = &setup, true
		return measure(ctx, p)
	}
	return model
}

// withoutFigure returns the points whose short run failed or finished nothing, which may be for its shortness.
func (s *Search) withoutFigure() []int {
	return s.those(func(point int) bool { return s.full[point] == nil && !s.hasFigure(point) })
}

// learnCorrection returns the usual ratio of a full run to a short one.
func (s *Search) learnCorrection() float64 {
	const (
		fewestPairs = 2
		// A larger fall is taken for a collapse of those points alone, so that others still get their turn.
		lowest = 0.97
	)
	var ratios []float64
	for _, point := range s.seen {
		if short, full := s.short[point], s.full[point]; hasThroughput(short) && hasThroughput(full) {
			ratios = append(ratios, full.Throughput/short.Throughput)
		}
	}
	if len(ratios) < fewestPairs {
		return 1
	}
	slices.Sort(ratios)
	return max(ratios[len(ratios)/2], lowest)
}
