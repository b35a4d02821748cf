package bufmgr

import (
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
)

// globalMapping is 7.4 and 8.0. One lock, BufMgrLock, covers the mapping table, the policy and every header.
type globalMapping struct {
	*Manager
	bufMgrLock *lock.LWLocks
}

func newGlobalMapping(m *Manager, s *shmem.Shmem, _ []uint32) mapping {
	g := &globalMapping{m, s.NamedLock("BufMgrLock", shmem.BufFreelistLock)}
	m.Pool.CoveredBy(g.bufMgrLock)
	return g
}

func (m *globalMapping) lockOf(*Backend, buffer.Tag) (*lock.LWLocks, int) { return m.bufMgrLock, 0 }
func (m *globalMapping) poolLock() *lock.LWLocks                          { return m.bufMgrLock }
func (m *globalMapping) strategyLock() *lock.LWLocks                      { return nil }

func (m *globalMapping) bufferAlloc(b *Backend, tag buffer.Tag, ring *Ring, release buffer.ID) (id buffer.ID, valid bool) {
	if ring != nil && ring.kind == BulkRead {
		ring = nil // a scan has none in this design
	}
	m.lockPool(b)
	defer m.unlockPool(b)
	if release != buffer.None {
		m.unpinBuffer(b, release)
	}
	for {
		b.Compute(buffer.HashWork)
		if found := m.bufTableLookup(b, tag); found.id != buffer.None {
			m.Strategy.Hit(&b.Backend, found.id)
			return found.id, m.pinBuffer(b, found, ring.use())
		}
		id, old, waited := m.getVictimUnderLock(b, tag, ring)
		if waited && m.bufTableLookup(b, tag).id != buffer.None { // someone has loaded the page meanwhile
			if m.unpinBuffer(b, id); old == buffer.NoTag {
				m.Strategy.GiveUp(b.Task, id)
			}
			continue
		}
		m.assign(b, id, m.Pool.Header(b.Task, id), tag, ring)
		m.deleteOld(b, id, old)
		m.lists.link(b, id, tag)
		m.Strategy.Loaded(&b.Backend, id, old, tag)
		return id, false
	}
}

// getVictimUnderLock returns a pinned, clean buffer that nobody else uses, and
// the page that it holds. It reports whether it let go of BufMgrLock to write one.
func (m *globalMapping) getVictimUnderLock(b *Backend, tag buffer.Tag, ring *Ring) (id buffer.ID, old buffer.Tag, waited bool) {
	for {
		id, fromRing := m.strategyGetBuffer(b, tag, ring)
		h := m.Pool.Header(b.Task, id)
		if h.Flags&buffer.Dirty == 0 {
			return id, m.countVictim(h.Tag, fromRing), waited
		}
		m.unlockPool(b)
		if m.content.TryAcquire(b.Task, int(id), lock.Shared) {
			m.flushBuffer(b, id, !fromRing)
			m.UnlockBuffer(b, id)
		}
		m.lockPool(b)
		if h, waited = m.Pool.Header(b.Task, id), true; stillEvictable(h) {
			return id, m.countVictim(h.Tag, fromRing), waited
		}
		m.unpinBuffer(b, id)
	}
}

func (m *globalMapping) getEmptyVictim(b *Backend, tag buffer.Tag, ring *Ring) (buffer.ID, buffer.Tag) {
	m.lockPool(b)
	defer m.unlockPool(b)
	id, old, _ := m.getVictimUnderLock(b, tag, ring)
	m.evict(b, id, buffer.NoTag)
	m.deleteOld(b, id, old)
	return id, old
}
