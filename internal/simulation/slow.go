package simulation

import (
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/postgres/checkpointer"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/workload"
	"github.com/bufsim/bufsim/sim"
)

// Checkpoints, write-back and think times work in minutes, which is far longer
// than can be simulated step by step. This file brings them to their steady
// state by cheaper means, and says when it could not.

// settle leads a repeat in to its steady state, and returns the rate. Repeats
// start at evenly spaced phases of the checkpoint cycle.
func (w *World) settle(repeat int) float64 {
	server, spec := w.Server, &w.Point.Workload
	if server.Checkpointer == nil && spec.TerminalsPerScale == 0 {
		return w.leadIn()
	}
	w.Driver.HoldBackThinking()
	xidsBefore, walBefore := w.position()
	rate := w.leadIn()
	w.pause()
	rate = w.Driver.Pace(rate)
	if xids, wal := w.position(); xids > xidsBefore {
		xids, wal = xids-xidsBefore, wal-walBefore
		load := checkpointer.Load{XidsPerSecond: float64(rate*xids) / float64(w.Driver.Completed), WALPerXid: wal / xids}
		w.stallOnce()
		server.Checkpointer.JumpTo((float64(repeat)+0.5)/float64(w.Point.Run.Repeats), load, w.evicts())
	}
	// The background writer's estimates and the kernel's dirty pages need some time too.
	w.skip(min(w.Point.Machine.DirtyExpire, w.timeFor(w.Point.Run.MaxSteps/int64(40*w.Point.Run.Repeats), rate)), rate)
	rate = w.leadIn()
	if w.bgWriterMatters(rate) {
		server.Pacemaker = server.BgWriter
	}
	return rate
}

// stallOnce stands for a rare event whose effect lasts. Sooner or later a
// pre-empted backend keeps its snapshot while the others go on, a hot page
// cannot be pruned, and its table grows for good. With 8 clients on PostgreSQL
// 15, a page with room for 85 updates overflowed, and one with room for 216 did not.
func (w *World) stallOnce() {
	const transactions = 100
	if w.Point.Clients > 1 && w.Point.Workload.Has(settings.Update) {
		w.Server.Methods.Procs.StallHorizon(func() { w.Driver.RunUntimed(transactions) })
		w.untimed += transactions
	}
}

// position returns the next xid and the end of the WAL.
func (w *World) position() (xid, lsn float64) {
	if a := w.Server.Methods; a.Log != nil {
		return float64(a.Procs.NextXid()), float64(a.Log.InsertPosition())
	}
	return 0, 0
}

func (w *World) evicts() bool { return w.Point.Workload.DataPages() > w.Point.Postgres.SharedBuffers }

// transactions returns those that have ended since the counts were last taken, timed or not.
func (w *World) transactions() float64 {
	return float64(max(w.Driver.Completed-w.counted+w.untimed, 1))
}

// timeFor returns how long the clients take to make so many buffer accesses.
func (w *World) timeFor(accesses int64, rate float64) sim.Time {
	each := max(float64(w.accesses())/w.transactions(), 1)
	return sim.Second.Times(min(float64(max(accesses, 0))/each/rate, sim.Horizon.Seconds()))
}

// bgWriterMatters reports whether the background writer can clean a fair share of the victims.
func (w *World) bgWriterMatters(rate float64) bool {
	const fairShare = 0.05
	server, config := w.Server, w.Server.Config
	allocations := float64(float64(server.Buffers.Strategy.Allocations)/w.transactions()) * float64(rate*config.BgWriterDelay.Seconds())
	return server.Checkpointer != nil && server.BgWriter != nil && w.evicts() && float64(config.BgWriterMaxPages) > fairShare*allocations
}

// pause stops the clients between transactions, and waits until the background processes hold nothing.
func (w *World) pause() {
	c := w.Server.Checkpointer
	if c != nil {
		c.Held = true
		defer func() { c.Held = false }()
	}
	busy := func(p *shmem.Process) bool { return !p.Resting() && (c == nil || p != c.Process || !c.Syncing) }
	w.Driver.Pause()
	// Once all are at rest, each further step would be long, and count as the clients' time.
	w.runUntil(forever, 1, func() bool { return w.Driver.Paused() && !slices.ContainsFunc(w.Server.Processes, busy) })
}

// skipWithin is skip that runs only as much as a budget of buffer accesses
// allows, and takes that from the budget. For the rest only the clock moves.
func (w *World) skipWithin(budget *int64, length sim.Time, rate float64) {
	followed, before := min(length, w.timeFor(*budget, rate)), w.accesses()
	w.skip(followed, rate)
	*budget -= w.accesses() - before
	if followed < length {
		*budget = 0
		w.Server.Skipped += length - followed
		w.warn("only the start of run.duration was followed in full: after it caches and tables changed little, " +
			"and per_txn and the hit ratios leave the rest out; raise run.max_steps to follow more")
	}
}

// weighed is the waits and response times of a run whose timed windows also stand for the time skipped after them.
type weighed struct {
	times     map[string]sim.Time
	latencies workload.Histogram
}

// take adds, so many times over, what a world has recorded since the last call.
func (all *weighed) take(w *World, weight float64) {
	if all.times == nil {
		all.times = map[string]sim.Time{}
	}
	for name, spent := range w.Machine.TakeTimes() {
		all.times[name] += sim.Time(float64(spent) * weight)
	}
	all.latencies.Merge(&w.Driver.Latencies, weight)
	w.Driver.Latencies = workload.Histogram{}
}

// affordable returns how many of the wanted transactions a repeat can measure, if they are very long or very rare.
func (w *World) affordable(wanted, rate float64) float64 {
	const manySteps = 20_000
	most := float64(rate * (sim.Horizon / 8).Seconds())
	if each := float64(w.Machine.Steps()) / float64(max(w.Driver.Completed, 1)); each > manySteps {
		most = min(most, float64(w.Point.Run.MaxSteps/int64(w.Point.Run.Repeats))/each)
	}
	if most < wanted {
		w.warn("transactions are so long or so rare that fewer than run.min_transactions were measured")
	}
	return min(wanted, most)
}

func (w *World) warn(warning string) {
	if !slices.Contains(w.warnings, warning) {
		w.warnings = append(w.warnings, warning)
	}
}

// keepsUp reports whether a rate is about all that the clients ask for, given their think times and rate limit.
func keepsUp(p settings.Point, rate float64) bool {
	const nearly = 0.9
	w := &p.Workload
	return w.Rate > 0 && rate >= nearly*w.Rate || rate*w.ThinkTime.Seconds() >= nearly*float64(w.Terminals(p.Clients))
}

// slowWarnings says what a point's figures show to be slower than its run. Its throughput is still in transactions a second.
func slowWarnings(p settings.Point, f *results.Figures) (warnings []string) {
	rate := f.Throughput
	if f.PerTxn["deadlocks"] > 0 {
		warnings = append(warnings, fmt.Sprintf("transactions deadlock, and each time the rows stay locked for deadlock_timeout (%v); "+
			"a short run catches few such stalls, so set run.duration, or change rows in one order", p.Postgres.DeadlockTimeout))
	}
	if p.Workload.Rate > 0 && !keepsUp(p, rate) {
		warnings = append(warnings, "workload.rate was not reached, so response times would grow for as long as the run lasted")
	}
	if p.Run.Repeats == 1 && p.Run.Duration == 0 && p.Run.Start == settings.Steady && f.PerTxn["wal_fpi"] > 0.01 {
		warnings = append(warnings, "one repeat sees only the middle of the checkpoint cycle; raise run.repeats to cover it")
	}
	if p.Run.Repeats == 1 && p.Run.Duration > 0 {
		warnings = append(warnings, "one repeat of run.duration gives no interval, so any change looks certain; raise run.repeats")
	}
	disk := &p.Machine.Disk
	written := float64(rate * (f.PerTxn["backend_writes"] + f.PerTxn["bgwriter_writes"] + f.PerTxn["checkpointer_writes"]))
	capacity := float64(float64(disk.Channels)*disk.ReorderingGain) / disk.Latency.Seconds()
	dirtyLimit := float64(float64(p.PageCache(p.Clients).Pages())*p.Machine.DirtyRatio) / 100
	if p.Run.Duration == 0 && written > 1.2*capacity && float64(p.Workload.DataPages()) > dirtyLimit {
		warnings = append(warnings, fmt.Sprintf("%.0f pages a second are written, and machine.disk takes about %.0f at random; the OS cache absorbs the rest "+
			"for longer than this run, so a long one would be slower; set run.duration to see it", written, capacity))
	}
	return warnings
}

// warmUpWrites runs transactions on a pool that holds all the data, so that small tables have the state of busy ones.
func (w *World) warmUpWrites() {
	for limit, ran := w.accesses()+minAccesses, 0; w.accesses() < limit && ran < minAccesses; ran++ {
		w.checkInterrupt()
		w.Driver.RunUntimed(1)
	}
}

// save returns the warm state. A warm-up has no clock, so the kernel first writes out all that it has been given.
func (w *World) save() sim.Snapshot {
	if c := w.Server.Checkpointer; c != nil {
		w.Server.Storage.Sync(c.Task)
	}
	return w.Server.State.Save()
}
