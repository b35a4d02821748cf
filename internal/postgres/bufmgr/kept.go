package bufmgr

import "github.com/bufsim/bufsim/model/buffer"

// A backend may keep a pin from one transaction to the next. No release does, but proposals do.

// KeepPin gives b a second pin on a buffer that it has pinned, and keeps that until ReleaseKeptPins.
func (m *Manager) KeepPin(b *Backend, id buffer.ID) {
	if pin := b.pinOf(id); !pin.kept {
		pin.kept = true
		m.pinBuffer(b, entry{id: id}, pin.use)
	}
}

// PinKept pins a page that b keeps, which touches nothing shared. It returns None if b does not keep it.
func (m *Manager) PinKept(b *Backend, tag buffer.Tag) buffer.ID {
	for _, pin := range b.pins {
		if pin.kept && m.Pool.StaleHeader(pin.id).Tag == tag {
			m.pinBuffer(b, entry{id: pin.id}, pin.use)
			return pin.id
		}
	}
	return buffer.None
}

// ReleaseKeptPins queues dropping all that b keeps.
func (m *Manager) ReleaseKeptPins(b *Backend) {
	for i := len(b.pins) - 1; i >= 0; i-- {
		if pin := &b.pins[i]; pin.kept {
			pin.kept = false
			m.ReleaseBuffer(b, pin.id)
		}
	}
}
