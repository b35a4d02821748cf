package simulation

import (
	"cmp"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bgwriter"
	"github.com/bufsim/bufsim/sim"
)

// Where throughput depends on a background process, the pacemaker, a batch is a whole round of it and its rest.
// The rest is long and, if nothing is written, uneventful until the freelist runs dry. So it is sampled.

// settleRounds runs the pacemaker's first rounds untimed. Its work may swing from one to the next, so the repeats start at different ones.
func (w *World) settleRounds(repeat int, rate float64) {
	pacemaker := w.Server.Pacemaker
	rounds := cmp.Or(pacemaker.Design.WarmUpRounds(), bgwriter.SettlingRounds)
	rounds += repeat % rounds
	if w.sampled = w.samplesRests(); w.sampled {
		pacemaker.Due = min(pacemaker.Due, w.Server.Now())
		w.skip(sim.Time(2*rounds-1)*pacemaker.Design.Period()/2, rate)
		w.skip(max(w.untilRound()-w.restWindow(rate)/2, 0), rate)
		w.runFor(w.untilRound())
		return
	}
	w.skip(sim.Time(rounds)*pacemaker.Design.Period(), rate)
	w.skip(max(w.untilRound()-convoyTime/2, 0), rate)
	w.runRounds(1)
}

// samplesRests rules out what a pause would disturb or a window could miss.
func (w *World) samplesRests() bool {
	return !w.timesAll && w.Point.Run.MinTransactions == 0 && w.Server.Checkpointer == nil && !w.Server.Storage.Evicts() && !w.Driver.HasCycles() && !w.hasSlowUpkeep() &&
		w.Point.Workload.OfferedRate(w.Point.Clients) == 0 && w.Server.Buffers.Strategy.WakeReclaimer == nil && w.spinSleeps() == 0
}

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
		all = all.plus(w.during(func() { w.runRounds(1) })).plus(w.sampleRest())
	}
	return all
}

var (
	restTurns        = basis.Estimated(50, "the transactions of each client in a window of the pacemaker's rest")
	restTransactions = basis.Estimated(1500, "the fewest transactions in such a window")
)

func (w *World) restWindow(rate float64) sim.Time {
	return sim.Second.Times(float64(max(restTurns*w.Point.Clients, restTransactions)) / rate)
}

// sampleRest measures until the next round is due. A window stands for the time after it while the freelist stays as it was, fed or dry.
// The change between the two is always timed, as the first sweep after it can hold up every client for milliseconds.
func (w *World) sampleRest() (all batch) {
	strategy := w.Server.Buffers.Strategy
	size := int64(max(restTurns*w.Point.Clients, restTransactions))
	for w.untilRound() > 0 {
		listed := strategy.Listed()
		changed := func() bool { return listed > 0 != (strategy.Listed() > 0) }
		window := func(transactions int64) batch {
			target := w.Driver.Completed + transactions
			return w.during(func() {
				w.runUntil(w.Machine.Now()+w.untilRound(), often, func() bool { return w.Driver.Completed >= target || changed() })
			})
		}
		early := window(size / 4) // in which the clients get over a skip, a round or that sweep
		w.weighed.take(w, 1)
		late := window(size - size/4)
		all = all.plus(early).plus(late)

		margin, usedUp := late.length/3, listed-strategy.Listed()
		if changed() || !w.samplesRests() || late.transactions == 0 || w.untilRound() < late.length+margin || listed > 0 && strategy.Listed() < usedUp {
			continue
		}
		var recorded weighed
		recorded.take(w, 1)
		skipped := w.pass(passage{
			length: w.untilRound() - margin, rate: late.rate(), slice: late.length / 16,
			stops: func() bool { return listed > 0 && strategy.Listed() <= usedUp/3 },
		})
		w.weighed.add(&recorded, float64(late.length+skipped)/float64(late.length))
		all = all.plus(batch{float64(late.rate() * skipped.Seconds()), skipped})
	}
	return all
}
