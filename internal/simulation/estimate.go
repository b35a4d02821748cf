package simulation

import (
	"fmt"
	"math"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// estimate sets a point's throughput in transactions a second, its interval, and what is doubtful about them.
func (t *tally) estimate(p settings.Point, f *results.Figures) {
	timedRun := p.Run.Duration > 0
	f.Repeats = meansOf(t.repeats)
	if !timedRun { // whose batches differ by design
		for _, batches := range t.repeats {
			f.Batches = append(f.Batches, rates(batches))
		}
	}
	f.Throughput = exact.Mean(f.Repeats)
	rare, unsampledWork := rareKindWarning(p, f.Throughput, t.timed)
	// Equal counts in all repeats do not make a figure finer than one transaction.
	grain := ratio(1, t.timed)
	half := max(exact.HalfIntervalOfBatches(f.Repeats, f.Batches), f.Throughput*max(grain, unsampledWork))
	f.CI95 = [2]float64{max(f.Throughput-half, 0), f.Throughput + half}
	f.Converged = (half <= p.Run.Precision*f.Throughput || timedRun && grain <= p.Run.Precision) && f.Throughput > 0 && rare == ""
	oneSample := !timedRun && len(t.repeats) == 1 && len(t.repeats[0]) == 1
	f.Converged = f.Converged && !oneSample
	f.States = statesOf(t.repeats)
	for i := range f.States {
		f.States[i].Throughput = p.Workload.Throughput(f.States[i].Throughput)
	}
	switch {
	case f.Throughput == 0:
		f.Warnings = append(f.Warnings, "no transaction finished, so there is no figure; lengthen run.duration")
	case f.States != nil:
		f.Warnings = append(f.Warnings, twoStatesWarning(f.States))
	case oneSample:
		f.Warnings = append(f.Warnings, "one pass over a long transaction or a naptime has no spread, so the interval means nothing; raise run.repeats")
	case !f.Converged && rare == "" && timedRun:
		f.Warnings = append(f.Warnings, fmt.Sprintf("only %s finished; lengthen run.duration", results.Count(int(t.timed), "transaction")))
	case !f.Converged && rare == "":
		percent := math.Ceil(1000*half/f.Throughput) / 10 // upwards, so that it differs from the precision
		f.Warnings = append(f.Warnings, fmt.Sprintf("did not settle: the interval is ±%.1f%%, not ±%.1f%%; raise run.repeats or run.max_steps", percent, 100*p.Run.Precision))
	}
	if f.States == nil && mayHideAState(p, f) {
		f.Warnings = append(f.Warnings, hiddenStateWarning)
	}
	if rare != "" && f.Throughput > 0 {
		f.Warnings = append(f.Warnings, rare)
	}
}

// convert puts throughputs into the workload's unit.
func convert(f *results.Figures, inUnit func(perSecond float64) float64) {
	const digits = 6 // a batch is far noisier, and there are many to store
	f.Throughput, f.CI95 = inUnit(f.Throughput), [2]float64{inUnit(f.CI95[0]), inUnit(f.CI95[1])}
	for i, rate := range f.Repeats {
		f.Repeats[i] = inUnit(rate)
	}
	for _, batches := range f.Batches {
		for i, rate := range batches {
			batches[i] = exact.Round(inUnit(rate), digits)
		}
	}
}
