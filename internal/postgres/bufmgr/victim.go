package bufmgr

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// getVictim returns a pinned buffer that was clean a moment ago, and the page that it holds.
func (m *Manager) getVictim(b *Backend, tag buffer.Tag, ring *Ring) (buffer.ID, buffer.Tag) {
	for {
		id, fromRing := m.strategyGetBuffer(b, tag, ring)
		// The pin keeps the tag. If the page is dirtied after this, the re-check will see it.
		h := m.Pool.StaleHeader(id)
		if h.Flags&buffer.Dirty == 0 {
			return id, m.countVictim(h.Tag, fromRing)
		}
		// Waiting for the content lock could deadlock.
		if m.content.TryAcquire(b.Task, int(id), lock.Shared) {
			rejected := fromRing && ring.kind == BulkRead && m.needsWALFlush(id)
			if rejected {
				ring.remember(buffer.None)
			} else {
				m.flushBuffer(b, id, !fromRing)
			}
			m.UnlockBuffer(b, id)
			if !rejected {
				return id, m.countVictim(h.Tag, fromRing)
			}
		}
		m.unpinBuffer(b, id)
	}
}

// strategyGetBuffer pins the ring's next buffer or else the policy's victim.
func (m *Manager) strategyGetBuffer(b *Backend, tag buffer.Tag, ring *Ring) (id buffer.ID, fromRing bool) {
	id = m.fromRing(b, ring)
	if fromRing = id != buffer.None; !fromRing {
		id = m.Strategy.GetBuffer(&b.Backend, tag)
		ring.remember(id)
	}
	b.notePin(id)
	return id, fromRing
}

func (m *Manager) countVictim(old buffer.Tag, fromRing bool) buffer.Tag {
	switch {
	case old == buffer.NoTag:
	case fromRing:
		*m.reuses++
	default:
		*m.evictions++
	}
	return old
}

// stillEvictable is the re-check: nobody has pinned or dirtied the victim since it was chosen.
func stillEvictable(h *buffer.Header) bool { return h.Pins == 1 && h.Flags&buffer.Dirty == 0 }

// assign gives a victim, whose header b has locked, its new page.
func (m *Manager) assign(b *Backend, id buffer.ID, h *buffer.Header, tag buffer.Tag, ring *Ring) {
	m.evict(b, id, tag)
	if !m.config.UsageAtUnpin {
		h.Usage = 1
	}
	b.pinOf(id).use = ring.use()
}

func (m *Manager) deleteOld(b *Backend, id buffer.ID, old buffer.Tag) {
	if old != buffer.NoTag {
		m.lists.unlink(b, id, old)
		m.Table.Delete(b.Task, old)
	}
}

// evict takes a buffer's page from it, and gives it another or NoTag.
func (m *Manager) evict(b *Backend, id buffer.ID, tag buffer.Tag) {
	m.protocol.retagging(b, id, tag)
	if h := &m.Pool.Headers()[id]; h.Flags&(buffer.Dirty|buffer.IOInProgress) != 0 || h.Pins > 1 && h.Tag != buffer.NoTag {
		sim.Fail("buffer %d was evicted while dirty or in use", id)
	}
	m.Table.Retag(id, tag)
	if m.log != nil {
		m.lsns[id] = 0
	}
}
