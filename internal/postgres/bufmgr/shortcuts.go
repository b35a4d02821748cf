package bufmgr

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// The simulator's tricks for speed stand here, apart from PostgreSQL's logic. None changes what a backend does or what that costs.

// entry is what a look-up found. It carries what the pin that follows would see, so that the pin need not pause the backend:
// a page that has been read stays valid for as long as it stays in the table.
type entry struct {
	id     buffer.ID
	valid  bool
	cached bool // the page was used lately, and is in the CPU's caches
}

// bufTableLookup is BufTableLookup. The entry's id is None for a page that is not in the pool.
func (m *Manager) bufTableLookup(b *Backend, tag buffer.Tag) entry {
	id, cached := m.Table.Find(b.Task, tag)
	return entry{id, id != buffer.None && m.Pool.StaleHeader(id).Flags&buffer.Valid != 0, cached}
}

// lookUpUnderLock is bufTableLookup, with no pause for a page that b has pinned, since that cannot move.
func (m *Manager) lookUpUnderLock(b *Backend, tag buffer.Tag) entry {
	for _, pin := range b.pins {
		if m.Pool.StaleHeader(pin.id).Tag == tag {
			m.Table.FindKnown(b.Task)
			return entry{pin.id, true, true}
		}
	}
	return m.bufTableLookup(b, tag)
}

// partitionOf is BufTableHashPartition. An untimed backend takes no locks, and so needs no hash.
func (m *partitionedMapping) partitionOf(b *Backend, tag buffer.Tag) int {
	if b.Untimed {
		return 0
	}
	return int(m.bufTableHashCode(tag)) & (m.config.NumBufferPartitions - 1)
}

// Examine queues work on a pinned page that reads some of its cache lines. They
// come from memory unless the page has been used or loaded just now.
func (m *Manager) Examine(b *Backend, id buffer.ID, work sim.Time, lines int) {
	if b.Untimed {
		return
	}
	b.Compute(work)
	if pin := b.pinOf(id); !pin.cached {
		pin.cached = true
		b.Delay(m.blocks.Lines(b.Task, int(id), lines), m.blockStall)
	}
}
