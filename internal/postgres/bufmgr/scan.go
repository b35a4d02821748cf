package bufmgr

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// Loops over all descriptors are not followed line by line.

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

var scanWork = basis.Estimated(2*sim.Nanosecond, "testing one descriptor")

// passOver queues a loop over many descriptors.
func (m *Manager) passOver(b *Backend, descriptors int, each sim.Time) {
	b.Compute((sim.Time(descriptors) * each).Times(b.Machine.Spec.Speed))
}

// MarkForCheckpoint is BufferSync's first pass: it flags the dirty buffers, and appends them to a list.
func (m *Manager) MarkForCheckpoint(b *Backend, marked []buffer.ID) []buffer.ID {
	m.lockPool(b)
	b.Sync()
	headers := m.Pool.Headers()
	for id := range headers {
		if h := &headers[id]; h.Flags&buffer.Dirty != 0 {
			h.Flags |= buffer.CheckpointNeeded
			marked = append(marked, buffer.ID(id))
		}
	}
	m.scanDescriptors(b, m.poolLock == nil)
	m.unlockPool(b)
	return marked
}

var prefetched = basis.Estimated(16, "lines that the processor has under way when it reads an array in order")

// scanDescriptors queues a loop over every descriptor, which may lock each.
func (m *Manager) scanDescriptors(b *Backend, locking bool) {
	each := scanWork + m.descriptors.Latency(b.Task, 0)/sim.Time(prefetched)
	if locking {
		each += b.Machine.Spec.Atomic
	}
	m.passOver(b, m.Pool.Size(), each)
}
