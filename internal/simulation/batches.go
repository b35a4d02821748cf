package simulation

import (
	"math"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/sim"
)

// batch is a stretch of a run.
type batch struct {
	transactions float64
	length       sim.Time
}

func (b batch) rate() float64 { return b.transactions / b.length.Seconds() }

func (b batch) plus(other batch) batch {
	return batch{b.transactions + other.transactions, b.length + other.length}
}

func joined(batches []batch) (all batch) {
	for _, b := range batches {
		all = all.plus(b)
	}
	return all
}

func rates(batches []batch) []float64 {
	values := make([]float64, len(batches))
	for i, b := range batches {
		values[i] = b.rate()
	}
	return values
}

// during returns the batch that f runs.
func (w *World) during(f func()) batch {
	completed, start := w.Driver.Completed, w.Machine.Now()
	f()
	return batch{float64(w.Driver.Completed - completed), w.Machine.Now() - start}
}

const (
	minBatches = 8
	// fewestBatches will do for a repeat that has used up its steps.
	fewestBatches = 3
)

var precisionMargin = basis.Estimated(0.8, "the part of run.precision that one repeat aims at")

// runUntilPrecise runs batches until their means have settled, or the steps
// are used up. Batches double in length as the run goes on, so that they stay
// longer than the system's memory. With a pacemaker they are whole rounds.
func (w *World) runUntilPrecise(rate float64, leastLength sim.Time, early *earlyEnd) (batches []batch) {
	run := w.Point.Run
	repeats := float64(run.Repeats)
	wanted := w.affordable(float64(run.MinTransactions)/repeats, rate)
	// Each batch must be long enough for every client to finish something.
	each := max(wanted/minBatches, float64(w.Point.Clients))
	if w.Server.Checkpointer != nil && wanted >= float64(run.MinTransactions)/repeats {
		each = max(each, w.sweepLength(rate)/2) // so that the batches cover whole cycles
	}
	each /= early.begin(w, each)
	const shortestBatch = sim.Microsecond
	length := max(sim.Second.Times(each/rate), shortestBatch, leastLength)
	least, rounds := minBatches, 1
	if w.Server.Pacemaker != nil && !w.scalesCheckpoints() {
		least = (3 + run.Repeats - 1) / run.Repeats // three in all
	}
	lastStep := w.Machine.Steps() + run.MaxSteps/int64(run.Repeats)
	_, _, withRareKinds := rarestKind(w.Point, rate)
	for {
		switch {
		case w.scalesCheckpoints():
			batches = append(batches, w.during(func() { w.runCheckpoints(rounds) }))
		case w.Server.Pacemaker != nil:
			batches = append(batches, w.measureRounds(rounds))
		default:
			batches = append(batches, w.during(func() { w.runFor(length) }))
		}
		if len(batches) == 2*minBatches {
			for i := range minBatches {
				batches[i] = batches[2*i].plus(batches[2*i+1])
			}
			batches, length, rounds = batches[:minBatches], 2*length, 2*rounds
		}
		all := joined(batches)
		spent := w.Machine.Steps() >= lastStep
		if len(batches) < least && (!spent || len(batches) < fewestBatches) {
			continue
		}
		// The interval that all repeats would give if they were like this one, with a margin.
		n := len(batches) * run.Repeats
		spread := exact.StudentT95(max(n-run.Repeats, 1)) * math.Sqrt(exact.Variance(rates(batches))/float64(n)) / precisionMargin
		if len(batches) == minBatches && early.reached(w, spread/all.rate()) {
			return batches
		}
		settled := spread <= run.Precision*all.rate() && (all.length >= 3*convoyTime || w.spinSleeps() == 0)
		if all.transactions >= wanted && (settled && all.transactions*repeats >= withRareKinds || spent || w.Machine.Now() > sim.Horizon/4) {
			return batches
		}
	}
}

// affordable returns how many of the wanted transactions a repeat can measure, if they are very long or very rare.
func (w *World) affordable(wanted, rate float64) float64 {
	const manySteps = 20_000
	most := float64(rate * (sim.Horizon / 8).Seconds())
	if each := w.stepsPerTransaction(); each > manySteps {
		most = min(most, float64(w.Point.Run.MaxSteps/int64(w.Point.Run.Repeats))/each)
	}
	if most < wanted {
		w.warn("transactions are so long or so rare that fewer than run.min_transactions were measured")
	}
	return min(wanted, most)
}
