package kernel

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

var (
	cacheOverlap  = basis.Estimated(6, "misses to the last-level cache that are under way at once in code that follows pointers")
	memoryOverlap = basis.Estimated(3, "misses to memory that are under way at once in code that follows pointers")
	l2Parts       = basis.Estimated(2, "private data can hold one part in so many of a core's L2 cache, beside the code")
)

// Refill returns the time that a task loses to fetching so much of its private
// memory again. crowd is the private memory of all who share its last-level cache.
func Refill(m *settings.Machine, lost, crowd settings.Bytes) sim.Time {
	kept := min(lost, m.L2Size/settings.Bytes(l2Parts)) // a core would not have held more
	fromMemory := max(m.MemoryLocal-m.L3Latency, 0).Times(Displaced(crowd, m.L3Size))
	return sim.Time(kept/m.LineSize)*m.L3Latency/sim.Time(cacheOverlap) + sim.Time(lost/m.LineSize)*fromMemory/sim.Time(memoryOverlap)
}

// A lock partition of PostgreSQL 8.3 was held for 125 ns with warm caches, and for about 600 ns after the planner had emptied them.
var coldLines = basis.Fitted(16.0, "the lines that a critical section misses when its core has lost them all")

// ColdSection returns what a critical section takes longer for a task that has lost a share of its caches.
func ColdSection(m *settings.Machine, lost float64) sim.Time {
	if coldLines*lost < 1 || !m.Has(settings.ColdHolders) { // less than a line is not worth a step
		return 0
	}
	return m.L3Latency.Times(coldLines * lost)
}

const pageTableLevels = 4

// ColdWalk returns what a page walk takes longer for such a task, whose page tables have left the core too.
func ColdWalk(m *settings.Machine, lost float64) sim.Time {
	if !m.Has(settings.ColdHolders) {
		return 0
	}
	return m.L3Latency.Times(pageTableLevels * lost)
}

// Displaced returns the share of a task's data that leaves a cache between its turns, if all
// who take turns need so much. Strict LRU would be a step at the cache's size; sets and
// uneven turns round that off.
func Displaced(wanted, cache settings.Bytes) float64 {
	return softStep(float64(wanted) / float64(max(cache, 1)))
}
