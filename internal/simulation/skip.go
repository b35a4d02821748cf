package simulation

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/sim"
)

var skipSlice = basis.Estimated(10*sim.Millisecond, "how finely a skip interleaves transactions with the background processes' rounds")

// skip lets a long time pass cheaply. It stops the clients between
// transactions, runs as many untimed as they would finish at a rate, with the
// background processes' rounds among them, and lets them go on.
func (w *World) skip(length sim.Time, rate float64) { w.pass(passage{length: length, rate: rate}) }

// passage is a skip in more detail.
type passage struct {
	length sim.Time
	rate   float64
	// slice stands in for skipSlice, and stops may end the skip before each. Neither need be set.
	slice sim.Time
	stops func() bool
	// omitsCycles lets the dedicated clients that have a cycle move on in it without doing its work.
	omitsCycles bool
}

// pass returns the time that it has skipped.
func (w *World) pass(how passage) (passed sim.Time) {
	server := w.Server
	if w.pause(); w.Driver.HasCycles() || w.hasSlowUpkeep() {
		w.Machine.TakeTimes() // the clients may have waited long for another process to park
	}
	ran := int64(0)
	for passed < how.length && (how.stops == nil || !how.stops()) {
		w.checkInterrupt()
		step := min(cmp.Or(how.slice, skipSlice), how.length-passed)
		passed += step
		due := int64(how.rate * passed.Seconds())
		w.Driver.RunUntimed(due - ran)
		ran = due
		server.Skipped += step
		w.Driver.SkipDedicated(step, !how.omitsCycles)
		if w.Driver.SkipResidents(step) {
			w.pause()
			w.Machine.TakeTimes()
		}
		server.Storage.Elapse(step)
		for _, p := range server.Processes {
			if p.Resting() {
				p.Skip(step)
			}
		}
	}
	w.untimed += ran
	for _, p := range server.Processes {
		p.Reschedule()
	}
	w.Driver.Resume()
	return passed
}

// pause stops the clients between transactions, and waits until the background processes hold nothing.
func (w *World) pause() {
	hold := func(held bool) {
		for _, p := range w.Server.Processes {
			p.Held = held
		}
	}
	hold(true)
	defer hold(false)
	busy := func(p *shmem.Process) bool { return !p.Resting() && !p.HoldsNothing }
	w.Driver.Pause()
	// Once all are at rest, each further step would be long, and count as the clients' time.
	w.runUntil(forever, 1, func() bool { return w.Driver.Paused() && !slices.ContainsFunc(w.Server.Processes, busy) })
}
