package simulation

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

var (
	slowTurnovers     = basis.Estimated(int64(8), "the most turnovers for a policy that learns from ghosts or keeps a protected list, whose misses are 10% off after one")
	settledShare      = basis.Estimated(int64(200), "warming goes on while a turnover moves more than one in so many buffers between relations, or changes such a policy's misses by as much")
	accessesPerBuffer = basis.Estimated(int64(80), "where misses are rare, warming stops after so many accesses for each buffer")
	minAccesses       = basis.Estimated(int64(500_000), "the accesses that warming may take however small the pool is")
)

// warmUp runs untimed from an empty pool to the state in which the run starts.
func (w *World) warmUp() []sim.Snapshot {
	server, run := w.Server, w.Point.Run
	size := int64(server.Buffers.Pool.Size())
	fits := w.Point.Workload.DataPages() <= settings.Pages(size)
	if w.spreadSessions() {
		fits = false // the clients may reach only a part of the pool
	}
	passes := 0
	if run.Start == settings.Prewarmed {
		passes = run.PrewarmPasses
	} else if run.Start == settings.Steady && fits {
		passes = min(server.Config.MaxUsageCount, 5)
	}
	w.prewarm(passes, fits)
	if run.Start == settings.Steady && fits && server.Checkpointer != nil {
		w.runAccesses(minAccesses) // so that small tables have the state of busy ones
		w.fillByLoading()
	}
	if run.Start != settings.Steady || fits {
		return []sim.Snapshot{w.save()}
	}

	enlarged := w.enlargeModelPool()
	if full := w.fillPool(); !enlarged {
		if full {
			w.turnPoolOver()
		}
		return w.savePhases(0)
	}
	// The hand is now among the hottest pages. Start in the middle of each part of its pass, and give the first repeat the middle part.
	snapshots := w.savePhases(size / int64(2*run.Repeats))
	return slices.Concat(snapshots[run.Repeats/2:], snapshots[:run.Repeats/2])
}

// savePhases returns a state for each repeat, evenly spaced over one pass of the hand that begins so many ticks from now.
func (w *World) savePhases(lead int64) (snapshots []sim.Snapshot) {
	strategy, size, run := w.Server.Buffers.Strategy, int64(w.Server.Buffers.Pool.Size()), w.Point.Run
	progress := func() int64 { return strategy.Ticks() }
	if strategy.Ticks() == 0 {
		progress = func() int64 { return strategy.Allocations }
	}
	first := progress() + lead
	for phase := range int64(run.Repeats) {
		w.runUntimedWhile(w.warmUpBudget()/8, func() bool { return progress() < first+phase*size/int64(run.Repeats) })
		snapshots = append(snapshots, w.save())
	}
	return snapshots
}

// spreadSessions places the clients if it matters where they run, and reports whether it does.
func (w *World) spreadSessions() bool {
	uneven := w.Server.Config.SweepIsUneven(w.Point.Machine.NUMANodes)
	for i := 0; uneven && i < len(w.Server.Sessions); i++ {
		w.Server.Sessions[i].PlaceAnywhere()
	}
	return uneven
}

// runUntimedWhile reports whether the condition ended it, rather than the limit on accesses.
func (w *World) runUntimedWhile(accesses int64, condition func() bool) bool {
	stride := w.Driver.Stride(int64(w.Server.Buffers.Pool.Size()))
	for limit, left := w.accesses()+accesses, accesses; condition(); w.Driver.RunUntimed(stride) {
		w.checkInterrupt()
		if left--; w.accesses() >= limit || left < 0 {
			return false
		}
	}
	return true
}

// warmUpBudget returns the accesses that one stage of the warm-up may make.
func (w *World) warmUpBudget() int64 {
	return max(accessesPerBuffer*int64(w.Server.Buffers.Pool.Size()), minAccesses)
}

// fillPool runs until the first eviction, and reports whether it got there.
func (w *World) fillPool() bool {
	buffers := w.Server.Buffers
	return w.runUntimedWhile(w.warmUpBudget(), func() bool { return buffers.Strategy.Allocations <= int64(buffers.Pool.Size()) })
}

// turnPoolOver runs on from a full pool until it is steady. A turn replaces as many pages as the pool holds.
func (w *World) turnPoolOver() {
	strategy, traits, size := w.Server.Buffers.Strategy, w.Server.Config.Traits(), int64(w.Server.Buffers.Pool.Size())
	if traits.SweepsUsageCounts {
		w.staggerUsageCounts()
	}
	lastAccesses := int64(0)
	for turn := int64(1); ; turn++ {
		before, accesses, allocations := w.Server.Buffers.Residents(), w.accesses(), max(strategy.Allocations+size, minAccesses/10)
		going := w.runUntimedWhile(w.warmUpBudget(), func() bool { return strategy.Allocations < allocations })
		accesses = w.accesses() - accesses
		// Pages that are used often enough to stay gain their usage counts only turn by turn.
		settled := shifted(before, w.Server.Buffers.Residents()) <= size/settledShare
		sameMisses := turn > 2 && max(accesses-lastAccesses, lastAccesses-accesses) <= accesses/settledShare
		learned := traits.SettlesInOneTurn || turn >= slowTurnovers || sameMisses && hasNoSkew(&w.Point.Workload)
		if lastAccesses = accesses; !going || learned && (settled || turn > slowTurnovers) {
			return
		}
	}
}

// hasNoSkew reports whether a table's rows are all asked for alike. Otherwise a policy learns too slowly for one turn to show it.
func hasNoSkew(w *settings.Workload) bool {
	return len(w.Transactions) == 1 && !slices.ContainsFunc(w.Transactions[0].Statements, func(s settings.Statement) bool {
		return cmp.Or(s.Keys, w.Keys).Shape != settings.Uniform || s.Among > 0 || s.From > 0 || s.Newest > 0
	})
}

// shifted returns how many buffers have gone from one relation to another.
func shifted(before, after []int64) (buffers int64) {
	for i := range before {
		buffers += max(after[i]-before[i], 0)
	}
	return buffers
}

// prewarm reads all relations so many times. Once a stateless policy's pool holds them all, a pass only raises the usage counts.
func (w *World) prewarm(passes int, fits bool) {
	server := w.Server
	for pass := range passes {
		w.checkInterrupt()
		if pass == 0 || !fits || !server.Config.Traits().Stateless {
			server.Prewarm()
			continue
		}
		headers := server.Buffers.Pool.Headers()
		for i := range headers {
			if h := &headers[i]; h.Tag != buffer.NoTag && int(h.Usage) < server.Config.MaxUsageCount {
				h.Usage++
			}
		}
	}
}

var sparedOneIn = basis.Estimated(int64(2), "warming spares one in so many of the pages that the clock's first turn has aged")

// staggerUsageCounts spares a random part of the pages that the clock's first turn
// has aged. They would otherwise all be evicted in the next turn and their successors
// all passed over in the third, a wave that takes dozens of turns to die down.
func (w *World) staggerUsageCounts() {
	random := w.Machine.Seed.Derive("stagger", 0).Stream()
	headers := w.Server.Buffers.Pool.Headers()
	for i := range headers {
		if h := &headers[i]; random.Below(sparedOneIn) == 0 && h.Usage == 0 {
			h.Usage++
		}
	}
}

// runAccesses runs untimed transactions, one by one, until they have made so many buffer accesses.
func (w *World) runAccesses(accesses int64) {
	for limit, ran := w.accesses()+accesses, int64(0); w.accesses() < limit && ran < accesses; ran++ {
		w.checkInterrupt()
		w.Driver.RunUntimed(1)
	}
}

// save returns the warm state. A warm-up has no clock, so the kernel first writes out all that it has been given.
func (w *World) save() sim.Snapshot {
	for _, session := range w.Server.Sessions {
		session.ReleaseKeptPins()
	}
	if w.Server.Checkpointer != nil {
		w.Server.Storage.Sync(w.Server.Sessions[0].Task)
	}
	return w.Server.State.Save()
}
