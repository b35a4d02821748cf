package bufmgr

import "github.com/bufsim/bufsim/model/buffer"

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
	m.scanDescriptors(b, m.global == nil)
	m.unlockPool(b)
	return marked
}
