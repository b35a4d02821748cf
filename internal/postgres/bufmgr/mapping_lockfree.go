package bufmgr

import (
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/model/buffer"
)

// lockFreeMapping is a proposal: readers take no lock, and changes still take their partitions'.
type lockFreeMapping struct{ *partitionedMapping }

func newLockFreeMapping(m *Manager, s *shmem.Shmem, oids []uint32) mapping {
	return lockFreeMapping{newPartitionedMapping(m, s, oids)}
}

// The buffer can be evicted before it is pinned, so its tag is checked afterwards.
func (m lockFreeMapping) bufferAlloc(b *Backend, tag buffer.Tag, ring *Ring, release buffer.ID) (id buffer.ID, valid bool) {
	m.releaseIfValid(b, release)
	b.Compute(buffer.HashWork)
	for {
		found := m.bufTableLookup(b, tag)
		if found.id == buffer.None {
			return m.replace(m.partitionedMapping, b, tag, ring), false
		}
		m.pinBuffer(b, found, ring.use())
		if h := *m.Pool.Header(b.Task, found.id); h.Tag == tag {
			m.Strategy.Hit(&b.Backend, found.id)
			return found.id, h.Flags&buffer.Valid != 0
		}
		m.unpinBuffer(b, found.id)
	}
}
