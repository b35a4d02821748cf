package simulation

import (
	"cmp"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bgwriter"
	"github.com/bufsim/bufsim/sim"
)

// Where throughput depends on a background process, the pacemaker, a batch is a whole round of it and its rest.
// If nothing is written, little changes within either until the freelist runs dry. So they are sampled.

// settleRounds runs the pacemaker's first rounds untimed. Its work may swing from one to the next, so the
// repeats start at different ones. If they are sampled, this would take longer than they do, so they follow on in one run.
func (w *World) settleRounds(repeat int, rate float64) {
	pacemaker := w.Server.Pacemaker
	rounds := cmp.Or(pacemaker.Design.WarmUpRounds(), bgwriter.SettlingRounds)
	if w.sampled = w.samplesRounds(); w.sampled {
		pacemaker.Due = min(pacemaker.Due, w.Server.Now())
		w.skip(sim.Time(2*rounds-1)*pacemaker.Design.Period()/2, rate)
		w.skip(max(w.untilRound()-sim.Second.Times(float64(w.windowSize())/rate/2), 0), rate)
		w.runFor(w.untilRound())
		return
	}
	w.skip(sim.Time(rounds+repeat%rounds)*pacemaker.Design.Period(), rate)
	w.skip(max(w.untilRound()-convoyTime/2, 0), rate)
	w.runRounds(1)
}

// samplesRounds also rules out a mix, whose long transactions a window could miss and a pause must wait for,
// and a reclaimer, which no untimed client wakes.
func (w *World) samplesRounds() bool {
	return w.allowsShortcuts() && !w.timesAll && len(w.Point.Workload.Transactions) == 1 &&
		w.Server.Buffers.Strategy.WakeReclaimer == nil && !w.sleepsOften()
}

var seldomSleeps = basis.Estimated(int64(2000), "with more transactions than this for each sleep of a spinner, no convoy lasts from one to the next")

// sleepsOften reports whether there may be a lasting convoy, which a pause would dissolve.
func (w *World) sleepsOften() bool { return seldomSleeps*w.spinSleeps() > w.Driver.Completed }

func (w *World) untilRound() sim.Time { return w.Server.Pacemaker.Due - w.Server.Now() }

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

// measureRounds returns the batch of so many rounds.
func (w *World) measureRounds(rounds int) (all batch) {
	if !w.sampled {
		return w.during(func() { w.runRounds(rounds) })
	}
	for range rounds {
		all = all.plus(w.sampleRound())
	}
	return all
}

var (
	roundTurns        = basis.Estimated(50, "the transactions of each client in a window of the pacemaker's round or rest")
	roundTransactions = basis.Estimated(1500, "the fewest transactions in such a window")
)

func (w *World) windowSize() int64 { return int64(max(roundTurns*w.Point.Clients, roundTransactions)) }

// sampleRound measures a round that is due, and the rest after it.
func (w *World) sampleRound() (all batch) {
	pacemaker := w.Server.Pacemaker
	w.inRound, pacemaker.AfterRound = true, func() { w.inRound = false }
	for w.inRound {
		all = all.plus(w.sampleStretch(pacemaker.Design.Period()))
	}
	pacemaker.AfterRound = nil
	for w.untilRound() > 0 {
		all = all.plus(w.sampleStretch(w.untilRound()))
	}
	return all
}

// sampleStretch times a window, which stands for the time after it while the freelist stays as it was, fed or dry. The change
// between the two is always timed, as the first sweep after it can hold up every client for milliseconds.
func (w *World) sampleStretch(longest sim.Time) batch {
	strategy, pacemaker := w.Server.Buffers.Strategy, w.Server.Pacemaker
	end, inRound, listed := w.Machine.Now()+longest, w.inRound, strategy.Listed()
	changed := func() bool { return w.inRound != inRound || (listed > 0) != (strategy.Listed() > 0) }
	window := func(transactions int64) batch {
		target := w.Driver.Completed + transactions
		return w.during(func() { w.runUntil(end, often, func() bool { return w.Driver.Completed >= target || changed() }) })
	}
	early := window(w.windowSize() / 4) // in which the clients get over a skip or a change
	w.weighed.take(w, 1)
	pieces := pacemaker.Pieces
	late := window(w.windowSize() * 3 / 4)
	pieces = pacemaker.Pieces - pieces
	if changed() || late.transactions == 0 || inRound && pieces == 0 || w.sleepsOften() {
		return early.plus(late)
	}

	// The skip leaves the clients time to get over it, before the next round or before the freelist is dry.
	left, usedUp := end-w.Machine.Now()-late.length/3, listed-strategy.Listed()
	nearlyDry := func(margin int) bool { return listed > 0 && strategy.Listed() <= max(margin, 0) }
	if left < late.length || nearlyDry(usedUp) {
		return early.plus(late)
	}
	const slices = 16
	var recorded weighed
	recorded.take(w, 1)
	pacemaker.Divides = true
	left -= w.during(w.pause).length // or the skip could pass the next round
	skipped := w.pass(passage{length: left, rate: late.rate(), slice: late.length / slices, stops: func() bool {
		return nearlyDry(usedUp/3) || inRound && !pacemaker.SkipPieces(max(pieces/slices, 1))
	}})
	pacemaker.Divides = false
	w.weighed.add(&recorded, float64(late.length+skipped)/float64(late.length))
	return early.plus(late).plus(batch{float64(late.rate() * skipped.Seconds()), skipped})
}
