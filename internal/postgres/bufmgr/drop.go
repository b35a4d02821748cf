package bufmgr

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Extent is the blocks of a relation from First up to, but not including, End.
type Extent struct {
	Relation   int
	First, End int64
}

// DropRelationBuffers discards some pages of one table and its indexes without
// writing them. kept is the table's blocks that stay.
func (m *Manager) DropRelationBuffers(b *Backend, doomed []Extent, kept Extent) {
	var blocks int64
	for _, e := range doomed {
		blocks += e.End - e.First
	}
	probing := false
	switch {
	case m.lists != nil:
		m.walkLists(b, kept)
		for _, e := range doomed {
			m.walkLists(b, e)
		}
	case m.config.DropBuffers == settings.DropByProbes && blocks < int64(m.Pool.Size()/m.config.DropProbeLimit):
		probing = true
	case m.config.DropBuffers == settings.DropByLockedScan:
		for range doomed {
			m.lockPool(b)
			m.scanDescriptors(b, m.poolLock == nil)
			m.unlockPool(b)
		}
	default:
		m.scanDescriptors(b, false)
	}
	for _, e := range doomed {
		for block := e.First; block < e.End; block++ {
			tag := buffer.TagOf(e.Relation, block)
			if probing {
				b.Compute(buffer.HashWork)
				m.lockMapping(b, tag, lock.Shared)
				m.Table.Find(b.Task, tag)
				m.unlockMapping(b, tag)
			}
			m.invalidateBuffer(b, tag)
		}
	}
}

// walkLists queues following the links of an extent's buffers, each of which leads to a cold descriptor.
func (m *Manager) walkLists(b *Backend, e Extent) {
	b.Sync()
	listed := 0
	for block := e.First; block < e.End; block++ {
		if m.Table.Peek(buffer.TagOf(e.Relation, block)) != buffer.None {
			listed++
		}
	}
	b.Compute(listsPerRelation * (buffer.HashWork + listSearchWork))
	m.passOver(b, listed, scanWork+m.descriptors.Latency(b.Task, 0))
}

var writeWait = basis.Estimated(20*sim.Microsecond, "how long a drop waits before it looks again at a page that someone is writing out")

// invalidateBuffer empties the buffer that holds a page, if any, and puts it on the freelist.
func (m *Manager) invalidateBuffer(b *Backend, tag buffer.Tag) {
	for b.Sync(); m.Table.Peek(tag) != buffer.None; b.Sync() {
		id := m.Table.Peek(tag)
		b.Compute(buffer.HashWork)
		m.lockMapping(b, tag, lock.Exclusive)
		h := m.Pool.Lock(b.Task, id)
		idle := h.Tag == tag && h.Pins == 0
		if idle {
			h.Flags &^= buffer.Dirty
			m.evict(b, id, buffer.NoTag)
		}
		m.Pool.Unlock(b.Task, id)
		if idle {
			m.deleteOld(b, id, tag)
		}
		m.unlockMapping(b, tag)
		if idle {
			m.Strategy.FreeBuffer(b.Task, id)
			return
		}
		b.Sleep(writeWait, b.Machine.Activity("IPC:BufferIO"))
	}
}
