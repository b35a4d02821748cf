package simulation

import (
	"cmp"
	"math"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/postgres/bgwriter"
	"github.com/bufsim/bufsim/internal/settings"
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

// measure runs one repeat, and adds it to the tally.
func (w *World) measure(total *tally, repeat int, o Observer) {
	call := func(f func(*World)) {
		if f != nil {
			f(w)
		}
	}
	call(o.Built)
	w.start()
	transient := w.Point.Run.Duration > 0
	var rate float64
	steady := w.Point.Run.Start == settings.Steady
	if steady {
		w.holdAutovacuumBack()
	}
	if steady && w.Driver.HasCycles() {
		w.settleBesideDedicated()
	}
	if transient && steady && w.Server.Checkpointer != nil {
		rate = w.settle(repeat)
	} else if !transient && steady {
		rate = w.settle(repeat)
		if repeat%usualRepeats > 0 && w.stallBusiestLock(rate) {
			rate = w.outlastStall(rate, w.leadIn())
		}
		if pacemaker := w.Server.Pacemaker; pacemaker != nil {
			// Its work may swing from one round to the next, so the repeats start at different ones.
			rounds := cmp.Or(pacemaker.Design.WarmUpRounds(), bgwriter.SettlingRounds)
			w.skip(sim.Time(rounds+repeat%rounds)*pacemaker.Design.Period(), rate)
			w.skip(max(pacemaker.Due-w.Server.Now()-convoyTime/2, 0), rate)
			w.runRounds(1)
		}
	} else if !transient {
		rate = w.leadIn()
	}
	if steady {
		w.awaitAutovacuum(rate)
	}

	w.runCheckpoints(1)    // so that the batches start with one
	newTally().add(w, nil) // drops what has been counted so far
	clear(w.Driver.Dedicated)
	call(o.Measuring)
	w.Driver.StartResidents()
	var batches []batch
	switch {
	case transient:
		batches = w.runDuration()
	case w.hasSlowUpkeep():
		batches = w.runBesideUpkeep(rate)
	case w.Driver.HasCycles():
		batches = w.runBesideDedicated(rate)
	default:
		batches = w.runUntilPrecise(rate, 0)
	}
	call(o.Done)
	total.add(w, batches)
	w.Driver.EndResidents()
	w.finishDedicated()
	total.addDedicated(w.Driver)
	total.warnings = append(total.warnings, w.warnings...)
}

const (
	minBatches = 8
	// fewestBatches will do for a repeat that has used up its steps.
	fewestBatches = 3
	// usualRepeats sizes a lead-in, which must not get shorter when there are more.
	usualRepeats = 3
)

var (
	convoyTime = basis.Estimated(20*sim.Millisecond, "the time in which a convoy forms or dissolves, after a spinner has slept with its locks held")
	minLeadIn  = basis.Estimated(2*sim.Millisecond, "the shortest lead-in")
	longLeadIn = basis.Estimated(int64(5000), "the transactions of a lead-in that is enough for any measurement")
)

// leadIn runs until the clients have fallen out of step and queues have formed, and returns the rate.
func (w *World) leadIn() float64 {
	run := w.Point.Run
	each := max(3*int64(w.Point.Clients), min(run.MinTransactions/(10*usualRepeats), longLeadIn), 1)
	complete := func() {
		target, notBefore := w.Driver.Completed+each, w.Machine.Now()+minLeadIn/2
		// Very long or very rare transactions are not waited for beyond one for each client.
		few, lastStep := w.Driver.Completed+int64(w.Point.Clients), w.Machine.Steps()+run.MaxSteps/int64(4*run.Repeats)
		w.runUntil(forever, often, func() bool {
			if w.Machine.Steps() >= lastStep || w.Machine.Now() > notBefore+sim.Horizon/64 {
				target = few
			}
			return w.Driver.Completed >= target && w.Machine.Now() >= notBefore
		})
	}
	complete()
	w.fillDiskQueue()
	last := w.during(complete)
	if w.spinSleeps() > 0 {
		last = last.plus(w.during(func() { w.runFor(2 * convoyTime) }))
	}
	return last.rate()
}

// fillDiskQueue runs on if reads can miss the OS cache. However rare that is,
// the clients may all end up waiting for the disk, but only after each has missed.
func (w *World) fillDiskQueue() {
	storage, run := w.Server.Storage, w.Point.Run
	if storage.Evicts() {
		reads, lastStep := storage.DiskReads+3*int64(w.Point.Clients), w.Machine.Steps()+run.MaxSteps/int64(8*run.Repeats)
		w.runUntil(w.Machine.Now()+sim.Horizon/64, often, func() bool { return storage.DiskReads >= reads || w.Machine.Steps() >= lastStep })
	}
}

func (w *World) spinSleeps() (sleeps int64) {
	for _, class := range w.Server.Classes() {
		sleeps += class.SpinSleeps
	}
	return sleeps
}

// runRounds runs until the pacemaker has ended so many rounds.
func (w *World) runRounds(rounds int) {
	pacemaker := w.Server.Pacemaker
	pacemaker.AfterRound = func() {
		if rounds--; rounds == 0 {
			w.Machine.Stop()
		}
	}
	w.runUntil(forever, seldom, func() bool { return rounds <= 0 })
	pacemaker.AfterRound = nil
}

var precisionMargin = basis.Estimated(0.8, "the part of run.precision that one repeat aims at")

// runUntilPrecise runs batches until their means have settled, or the steps
// are used up. Batches double in length as the run goes on, so that they stay
// longer than the system's memory. With a pacemaker they are whole rounds.
func (w *World) runUntilPrecise(rate float64, leastLength sim.Time) (batches []batch) {
	run := w.Point.Run
	repeats := float64(run.Repeats)
	wanted := w.affordable(float64(run.MinTransactions)/repeats, rate)
	// Each batch must be long enough for every client to finish something.
	each := max(wanted/minBatches, float64(w.Point.Clients))
	if w.Server.Checkpointer != nil && wanted >= float64(run.MinTransactions)/repeats {
		each = max(each, w.sweepLength(rate)/2) // so that the batches cover whole cycles
	}
	const shortestBatch = sim.Microsecond
	length := max(sim.Second.Times(each/rate), shortestBatch, leastLength)
	least, rounds := minBatches, 1
	if w.Server.Pacemaker != nil && !w.scalesCheckpoints() {
		least = (3 + run.Repeats - 1) / run.Repeats // three in all
	}
	lastStep := w.Machine.Steps() + run.MaxSteps/int64(run.Repeats)
	_, _, withRareKinds := rarestKind(w.Point, rate)
	for {
		batches = append(batches, w.during(func() {
			if w.scalesCheckpoints() {
				w.runCheckpoints(rounds)
			} else if w.Server.Pacemaker != nil {
				w.runRounds(rounds)
			} else {
				w.runFor(length)
			}
		}))
		if len(batches) == 2*minBatches {
			for i := range minBatches {
				batches[i] = batches[2*i].plus(batches[2*i+1])
			}
			batches, length, rounds = batches[:minBatches], 2*length, 2*rounds
		}
		all := joined(batches)
		spent := w.Machine.Steps() >= lastStep
		if len(batches) < least && (!spent || len(batches) < fewestBatches) || all.transactions < wanted {
			continue
		}
		// The interval that all repeats would give if they were like this one, with a margin.
		n := len(batches) * run.Repeats
		spread := exact.StudentT95(max(n-run.Repeats, 1)) * math.Sqrt(exact.Variance(rates(batches))/float64(n))
		settled := spread <= precisionMargin*run.Precision*all.rate() && (all.length >= 3*convoyTime || w.spinSleeps() == 0)
		if settled && all.transactions*repeats >= withRareKinds || spent || w.Machine.Now() > sim.Horizon/4 {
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
