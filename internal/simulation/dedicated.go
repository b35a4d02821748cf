package simulation

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/sim"
)

// A dedicated transaction, such as a nightly scan, can take far longer than a run. What it does to the other
// clients may change as it goes, so the measurement covers one whole cycle of it.

// followBudget is the buffer accesses that a repeat may run untimed for each purpose here.
func (w *World) followBudget() int64 { return w.Point.Run.MaxSteps / int64(4*w.Point.Run.Repeats) }

// fewestPaced is the transactions that a window expects at least, where think times or a rate limit space them out.
const fewestPaced = 25

// timeDedicated runs so many of the clients' transactions, and on until the dedicated clients' paces are known.
func (w *World) timeDedicated(transactions int64) {
	before, lastStep, notBefore := w.Driver.Completed, w.Machine.Steps()+w.followBudget()/windows, w.Machine.Now()
	if offered := w.Point.Workload.OfferedRate(w.Point.Clients); offered > 0 {
		notBefore += sim.Second.Times(fewestPaced / offered) // a window that ended with one of a few would overstate their rate
	}
	w.runUntil(forever, often, func() bool {
		spent, completed := w.Machine.Steps() >= lastStep, w.Driver.Completed-before
		return completed > 0 && (completed >= transactions || spent) && w.Machine.Now() >= notBefore && w.Driver.PacesKnown(spent)
	})
}

var settlingAccesses = basis.Estimated(int64(20), "the accesses for each buffer in which the pool settles to what dedicated clients read")

// settleBesideDedicated makes up for the warm-up, which leaves dedicated clients out as it cannot know their pace.
func (w *World) settleBesideDedicated() {
	const stages = 4 // the paces change as the pool does
	accesses := min(w.followBudget(), settlingAccesses*int64(w.Point.Postgres.SharedBuffers))
	for stage := 0; stage < stages && w.evicts(); stage++ {
		rate := w.during(func() { w.timeDedicated(3 * int64(w.Point.Clients)) }).rate()
		w.skip(w.timeFor(accesses/stages, rate), rate)
	}
}

// runBesideDedicated times several whole cycles if they are short, and else samples one.
func (w *World) runBesideDedicated(rate float64) []batch {
	const shortCycles = minBatches / 2
	firstStep, start, steps := w.Machine.Steps(), w.Machine.Now(), w.followBudget()/shortCycles
	w.runUntil(forever, often, func() bool { return w.Driver.CyclesTimed() || w.Machine.Steps() >= firstStep+steps })
	w.timeDedicated(int64(w.Point.Clients))
	affordable := (w.Machine.Now() - start).Times(float64(steps) / float64(w.Machine.Steps()-firstStep))
	if cycle := w.Driver.Cycle(); w.Driver.CyclesTimed() && cycle <= affordable {
		return w.runUntilPrecise(rate, cycle*shortCycles/minBatches, new(earlyEnd))
	}
	return []batch{w.sampleCycle()}
}

func (w *World) sampleCycle() (all batch) {
	run := w.Point.Run
	each := max(run.MinTransactions/int64(run.Repeats*windows), 8*int64(w.Point.Clients))
	stretch := func() sim.Time { return w.Driver.NextStretch(windows) }
	for w.Driver.BeginCycles(); !w.Driver.CyclesDone(); {
		budget := w.followBudget() / windows
		if !w.evicts() && w.Server.Checkpointer == nil {
			budget = 0 // nothing would change
		}
		sampled, followed := w.sample(w.timeDedicated, each, stretch, &budget)
		if all = all.plus(sampled); !followed && w.Server.Storage.Evicts() {
			w.warn("only a part of the dedicated transaction's cycle was followed, so it may push more out of the OS cache than it does here; raise run.max_steps")
		}
	}
	return all
}

// finishDedicated goes on, after a measurement that was too short for it, until each dedicated transaction has a response time.
func (w *World) finishDedicated() {
	for !w.Driver.AllDedicatedMeasured() {
		w.sampleCycle()
	}
}
