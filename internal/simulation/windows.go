package simulation

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// A run that is too long to simulate whole is sampled: a few windows are timed, and the time between them is skipped.

const windows = 12

// runDuration measures exactly run.duration. If that would take more than the
// allowed steps, it times a few windows and skips between them.
func (w *World) runDuration() (batches []batch) {
	run, server := w.Point.Run, w.Server
	start, budget := server.Now(), w.stepsOfRepeat()
	for i := range sim.Time(windows) {
		end := start + run.Duration*(i+1)/windows
		if server.Checkpointer != nil && run.Start != settings.Steady {
			// Freshly loaded pages change fastest at first, so the early windows are short.
			end = start + (end-start)*(i+1)/windows*(i+1)/windows
		}
		if timed := w.sampleUntil(end, windows, &budget); timed.length > 0 {
			batches = append(batches, timed)
		}
	}
	return batches
}

func (w *World) stepsOfRepeat() int64 { return w.Point.Run.MaxSteps / int64(w.Point.Run.Repeats) }

// sampleUntil is one of so many windows of a long measurement, and the skip from there to a time on the server's clock.
func (w *World) sampleUntil(end sim.Time, windows int64, budget *int64) batch {
	left := func() sim.Time { return end - w.Server.Now() }
	window := func(steps int64) {
		lastStep, completed := w.Machine.Steps()+steps, w.Driver.Completed
		w.runUntil(w.Machine.Now()+left(), often, func() bool {
			return w.Machine.Steps() >= lastStep && w.Driver.Completed > completed && w.Driver.PacesKnown(true)
		})
	}
	timed, followed := w.sample(window, w.stepsOfRepeat()/windows, left, budget)
	if !followed {
		w.warn(w.notFollowed())
	}
	return timed
}

func (w *World) notFollowed() string {
	span := "run.duration"
	if w.Point.Run.Duration == 0 {
		span = "the sleep, vacuum or naptime"
	}
	return "only the start of " + span + " was followed in full: later growth of tables and changes in the caches " +
		"are left out of the figure, per_txn and the hit ratios; raise run.max_steps to follow more"
}

// sample times a window of some size, and lets it stand for the time that rest then gives, which it skips.
// It reports whether a budget of buffer accesses was enough to follow all of that.
func (w *World) sample(window func(size int64), size int64, rest func() sim.Time, budget *int64) (all batch, followed bool) {
	// After a skip all clients start at once, so the rate is taken from the later part.
	early := w.during(func() { window(size / 4) })
	w.weighed.take(w, 1)
	late := w.during(func() { window(size - size/4) })
	left := rest()
	if left <= 0 || late.transactions == 0 || late.length == 0 {
		return early.plus(late), true
	}
	w.weighed.take(w, float64(late.length+left)/float64(late.length))
	followed = w.skipWithin(budget, left, late.rate())
	return early.plus(late).plus(batch{float64(late.rate() * left.Seconds()), left}), followed
}

// skipWithin is skip that runs only as much as a budget of buffer accesses allows, and takes that from
// the budget. For the rest only the clock, the dedicated clients and any vacuum move, and it reports false.
func (w *World) skipWithin(budget *int64, length sim.Time, rate float64) (followedAll bool) {
	followed, before := min(length, w.timeFor(*budget, rate)), w.accesses()
	w.skip(followed, rate)
	*budget -= w.accesses() - before
	if followed < length {
		*budget = 0
		if w.hasSlowUpkeep() {
			w.pass(passage{length: length - followed, omitsCycles: true})
		} else {
			w.Server.Skipped += length - followed
			w.Driver.SkipDedicated(length-followed, false)
		}
	}
	return followed == length
}
