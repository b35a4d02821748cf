package simulation

import (
	"math"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bgwriter"
	"github.com/bufsim/bufsim/internal/postgres/checkpointer"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// Checkpoints, write-back and think times work in minutes, which is far longer
// than can be simulated step by step. This file brings them to their steady
// state by cheaper means.

func (w *World) settlesSlowly() bool {
	return w.Server.Checkpointer != nil || w.Point.Workload.TerminalsPerScale > 0
}

// settle leads a repeat in to its steady state, and returns the rate. The checkpointer starts at
// another phase of its cycle in each repeat; the need for page images goes through all of them.
func (w *World) settle(repeat int) float64 {
	server := w.Server
	if !w.settlesSlowly() {
		return w.leadIn()
	}
	w.Driver.HoldBackThinking()
	xidsBefore, walBefore := w.position()
	rate := w.leadIn()
	w.pause()
	rate = w.Driver.Pace(rate)
	xids, wal := w.position()
	xids, wal = xids-xidsBefore, wal-walBefore
	xidsPerTransaction := xids / float64(w.Driver.Completed)
	loadAt := func(rate float64) checkpointer.Load {
		return checkpointer.Load{XidsPerSecond: float64(rate * xidsPerTransaction), WALPerXid: wal / xids}
	}
	sweepAt := func(rate float64) {
		server.Checkpointer.Sweep(loadAt(rate), float64(w.sweepLength(rate)*xidsPerTransaction))
	}
	if xids > 0 {
		w.stallOnce()
		server.Checkpointer.JumpTo((float64(repeat)+0.5)/float64(w.Point.Run.Repeats), loadAt(rate), w.evicts())
		sweepAt(rate)
	}
	before := w.pagesWritten()
	// The background writer's estimates and the kernel's dirty pages need some time too.
	w.skip(min(w.Point.Machine.DirtyExpire, w.timeFor(w.Point.Run.MaxSteps/(40*usualRepeats), rate)), rate)
	if xids > 0 {
		if load := w.withWritesSince(before, loadAt(rate)); w.diskIsBusy(load) {
			return w.scaleCheckpoints(load, rate)
		}
		// An fsync is a small part of this cycle, and must not stand for a whole repeat.
		w.runUntil(forever, often, func() bool { return !server.Checkpointer.Syncing() })
	}
	rate = w.leadIn()
	if xids > 0 { // page images have slowed the clients, so a cycle may hold fewer of their transactions
		sweepAt(rate)
		if w.Point.Run.Duration > 0 {
			server.Checkpointer.FollowImages(loadAt(rate))
		}
	}
	if writer := server.Process(bgwriter.Name); writer != nil && w.bgWriterMatters(rate) {
		server.PaceBy(writer)
	}
	return rate
}

var usualSweep = basis.Estimated(800.0, "the transactions that stand for one checkpoint cycle within run.duration")

// sweepLength returns the transactions that stand for one checkpoint cycle. A batch
// is about as long, and run.duration holds a whole number of them.
func (w *World) sweepLength(rate float64) float64 {
	run, least := w.Point.Run, float64(4*w.Point.Clients)
	if run.Duration > 0 {
		all := max(float64(rate*run.Duration.Seconds()), 1)
		return all / math.Ceil(all/max(usualSweep, least))
	}
	return max(float64(run.MinTransactions)/(usualRepeats*minBatches), least)
}

var horizonStall = basis.Estimated(int64(100), "the transactions for which a pre-empted backend keeps its snapshot")

// stallOnce stands for a rare event whose effect lasts. Sooner or later a
// pre-empted backend keeps its snapshot while the others go on, a hot page
// cannot be pruned, and its table grows for good. With 8 clients on PostgreSQL
// 15, a page with room for 85 updates overflowed, and one with room for 216 did not.
func (w *World) stallOnce() {
	if w.Point.Clients > 1 && w.Point.Workload.Has(settings.Update) {
		w.Server.Methods.Procs.StallHorizon(func() { w.Driver.RunUntimed(horizonStall) })
		w.untimed += horizonStall
	}
}

// position returns the next xid and the end of the WAL.
func (w *World) position() (xid, lsn float64) {
	if a := w.Server.Methods; a.Log != nil {
		return float64(a.Procs.StaleNextXid()), float64(a.Log.InsertPosition())
	}
	return 0, 0
}

func (w *World) evicts() bool { return w.Point.Workload.DataPages() > w.Point.Postgres.SharedBuffers }

// dataPages returns the pages that all relations have by now.
func (w *World) dataPages() (pages int64) {
	for _, r := range w.Server.Catalog.Relations {
		pages += r.Pages
	}
	return pages
}

// stepsPerTransaction is the mean over the timed transactions so far.
func (w *World) stepsPerTransaction() float64 {
	return float64(w.Machine.Steps()) / float64(max(w.Driver.Completed, 1))
}

// transactions returns those that have ended since the counts were last taken, timed or not.
func (w *World) transactions() float64 {
	return float64(max(w.Driver.Completed-w.counted+w.untimed, 1))
}

// timeFor returns how long the clients take to make so many buffer accesses.
func (w *World) timeFor(accesses int64, rate float64) sim.Time {
	each := max(float64(w.accesses())/w.transactions(), 1)
	return sim.Second.Times(min(float64(max(accesses, 0))/each/rate, sim.Horizon.Seconds()))
}

var fairPart = basis.Estimated(0.05, "the share of the victims from which cleaning by the background writer matters")

// bgWriterMatters reports whether the background writer can clean a fair share of the victims.
func (w *World) bgWriterMatters(rate float64) bool {
	server, config := w.Server, w.Server.Config
	allocations := float64(float64(server.Buffers.Strategy.Allocations)/w.transactions()) * float64(rate*config.BgWriterDelay.Seconds())
	return server.Checkpointer != nil && w.evicts() && float64(config.BgWriterMaxPages) > fairPart*allocations
}
