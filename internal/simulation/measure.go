package simulation

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// measure runs one repeat, or several of sampled rounds one after another, and adds them to the tally.
func (w *World) measure(total *tally, repeat int, o Observer) {
	w.tell(o.Built)
	rate := w.prepare(total, repeat)
	w.runCheckpoints(1)    // so that the batches start with one
	newTally().add(w, nil) // drops what has been counted so far
	w.measureRepeat(total, rate, o)
	for w.sampled && len(total.repeats) < total.wantedRepeats(w.Point.Run) {
		w.measureRepeat(total, rate, o)
	}
}

func (w *World) tell(observer func(*World)) {
	if observer != nil {
		observer(w)
	}
}

// prepare starts the world and runs it until it can be measured. It returns the rate, if it has had to find one.
func (w *World) prepare(total *tally, repeat int) (rate float64) {
	transient := w.Point.Run.Duration > 0
	if w.isCalm() {
		w.warmCPUCaches()
	}
	w.start()
	if w.Point.Run.Start != settings.Steady {
		if transient {
			return 0
		}
		return w.leadIn()
	}
	w.holdAutovacuumBack()
	if w.Driver.HasCycles() {
		w.settleBesideDedicated()
	}
	switch stalls := repeat%usualRepeats > 0; {
	case transient && w.Server.Checkpointer == nil:
	case transient:
		rate = w.settle(repeat)
	case stalls && w.Server.Pacemaker == nil && !w.settlesSlowly():
		rate = w.leadInFromStall(joined(total.repeats[0]).rate())
	default:
		if rate = w.settle(repeat); w.Server.Pacemaker != nil {
			w.settleRounds(repeat, rate)
		} else if stalls && w.stallBusiestLock(rate) {
			rate = w.outlastStall(rate, w.leadIn())
		}
	}
	w.awaitAutovacuum(rate)
	return rate
}

func (w *World) measureRepeat(total *tally, rate float64, o Observer) {
	clear(w.Driver.Dedicated)
	w.tell(o.Measuring)
	w.Driver.StartResidents()
	var batches []batch
	switch {
	case w.Point.Run.Duration > 0:
		batches = w.runDuration()
	case w.hasSlowUpkeep():
		batches = w.runBesideUpkeep(rate)
	case w.Driver.HasCycles():
		batches = w.runBesideDedicated(rate)
	default:
		batches = w.runUntilPrecise(rate, 0, &total.early)
	}
	w.tell(o.Done)
	total.add(w, batches)
	w.Driver.EndResidents()
	w.finishDedicated()
	total.addDedicated(w.Driver)
	total.warnings = append(total.warnings, w.warnings...)
}

// usualRepeats sizes a lead-in, which must not get shorter when there are more.
const usualRepeats = 3

var (
	convoyTime = basis.Estimated(20*sim.Millisecond, "the time in which a convoy forms or dissolves, after a spinner has slept with its locks held")
	minLeadIn  = basis.Estimated(2*sim.Millisecond, "the shortest lead-in")
	longLeadIn = basis.Estimated(int64(5000), "the transactions of a lead-in that is enough for any measurement")
)

// leadIn runs until the clients have fallen out of step and queues have formed, and returns the rate.
func (w *World) leadIn() float64 { return w.awaitConvoys(w.fallOutOfStep()) }

func (w *World) fallOutOfStep() batch {
	run := w.Point.Run
	each := min(run.MinTransactions/(10*usualRepeats), longLeadIn)
	if w.isCalm() {
		each /= 2
	}
	each = max(each, 3*int64(w.Point.Clients))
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
	return w.during(complete)
}

// awaitConvoys runs on if a spinner has slept, and returns the rate from the start of the last batch.
func (w *World) awaitConvoys(last batch) float64 {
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
