package cache

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Bulk is a structure too large to follow line by line, whose lines are seldom
// wanted by two cores at once. Only its capacity misses count, as a mean.
type Bulk struct {
	// Home, if set, returns the NUMA node of an item.
	Home func(index int) int
	// Translation is the mean time to find the address of a random item.
	Translation sim.Time

	memory *Memory
	cached float64
	spread sim.Time
}

var (
	l3Share    = basis.Estimated(0.25, "the part of the last-level cache that one structure can expect to keep")
	tlbEntries = basis.Estimated(512, "the entries of the TLB that one structure can expect to keep, which a core's threads divide")
)

// NewBulk returns a structure of a size, read at random.
func (m *Memory) NewBulk(size settings.Bytes) *Bulk {
	share := func(kept float64) float64 { return min(1, kept/float64(max(size, 1))) }
	b := &Bulk{memory: m, cached: share(l3Share * float64(m.spec.L3Size))}
	b.spread = b.mix(m.fromNode(nil, anyNode))
	reach := m.PageSize * settings.Bytes(tlbEntries) / settings.Bytes(m.Machine.Spec.ThreadsPerCore)
	b.Translation = m.spec.TLBMiss.Times(1 - share(float64(reach)))
	return b
}

func (b *Bulk) mix(fromMemory sim.Time) sim.Time {
	return b.memory.spec.L3Latency.Times(b.cached) + fromMemory.Times(1-b.cached)
}

// Latency returns the mean time for t to read one line of an item.
func (b *Bulk) Latency(t *cpu.Task, index int) sim.Time { return b.Lines(t, index, 1) }

// Lines is Latency for several lines of one item, read one after another.
func (b *Bulk) Lines(t *cpu.Task, index, lines int) sim.Time {
	each := b.spread
	if b.Home != nil {
		each = b.mix(b.memory.fromNode(t, b.Home(index)))
	}
	return b.Translation + sim.Time(lines)*each
}
