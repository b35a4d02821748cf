package bufmgr

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// In 7.4 and 8.0 one lock, BufMgrLock, covers the mapping table, the policy and every header.

// lockPool queues taking BufMgrLock, in a design that has it.
func (m *Manager) lockPool(b *Backend) {
	if m.global != nil {
		m.global.QueueAcquire(b.Task, 0, lock.Exclusive)
	}
}

func (m *Manager) unlockPool(b *Backend) {
	if m.global != nil {
		m.global.Release(b.Task, 0)
	}
}

func (m *Manager) bufferAllocGlobal(b *Backend, tag buffer.Tag, release buffer.ID) (id buffer.ID, valid bool) {
	m.lockPool(b)
	defer m.unlockPool(b)
	if release != buffer.None {
		m.unpinBuffer(b, release)
	}
	for {
		b.Compute(buffer.HashWork)
		if id, hot := m.Table.Find(b.Task, tag); id != buffer.None {
			valid = m.isValid(id)
			m.Strategy.Hit(&b.Backend, id)
			m.pinBuffer(b, id, buffer.Normal, hot)
			return id, valid
		}
		id = m.Strategy.GetBuffer(&b.Backend, tag)
		b.notePin(id)
		h := m.Pool.Header(b.Task, id)
		if h.Flags&buffer.Dirty != 0 {
			m.unlockPool(b)
			if m.content.TryAcquire(b.Task, int(id), lock.Shared) {
				m.flushBuffer(b, id)
				m.UnlockBuffer(b, id)
			}
			m.lockPool(b)
			// Meanwhile someone may have loaded the page, or used the victim.
			if other, _ := m.Table.Find(b.Task, tag); other != buffer.None || !stillEvictable(h) {
				m.unpinBuffer(b, id)
				continue
			}
		}
		old := h.Tag
		m.assign(b, id, h, tag, nil)
		m.deleteOld(b, id, old)
		m.lists.link(b, id, tag)
		m.Strategy.Loaded(&b.Backend, id, old, tag)
		return id, false
	}
}

// ListDirtyBuffers is 8.0's StrategyDirtyBufferList. It walks the whole pool
// under BufMgrLock, following list links from one cold descriptor to the next.
// The model lists the buffers in the order of their numbers, from start.
func (m *Manager) ListDirtyBuffers(b *Backend, start buffer.ID, dirty []buffer.ID) []buffer.ID {
	m.lockPool(b)
	b.Sync()
	headers := m.Pool.Headers()
	used := 0
	for i := range headers {
		id := (int(start) + i) % len(headers)
		if headers[id].Tag != buffer.NoTag {
			used++
		}
		if headers[id].Flags&buffer.Dirty != 0 {
			dirty = append(dirty, buffer.ID(id))
		}
	}
	// T1 and T2 are walked together, so a directory entry and a descriptor cost about one miss.
	m.passOver(b, used, m.descriptors.Latency(b.Task, 0)+scanWork)
	m.unlockPool(b)
	return dirty
}

// scanWork is testing one descriptor. It is an estimate.
const scanWork = 2 * sim.Nanosecond

// passOver queues a loop over many descriptors that is not followed line by line.
func (m *Manager) passOver(b *Backend, descriptors int, each sim.Time) {
	b.Compute((sim.Time(descriptors) * each).Times(b.Machine.Spec.Speed))
}
