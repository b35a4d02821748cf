package bufmgr

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

// Backend is a process that uses buffers. It counts its own pins, so that only
// its first pin and last unpin of a buffer touch the shared header.
type Backend struct {
	policies.Backend
	// Writes, if set, counts the pages that this process writes.
	Writes *int64
	// Checkpoints marks the process that syncs files, which need not ask itself to.
	Checkpoints bool
	// Used is pgBufferUsage: its own accesses since it started.
	Used Traffic
	pins []privatePin
	// streamPins counts the pins that its read streams hold, which are not among pins.
	streamPins int
}

type privatePin struct {
	id     buffer.ID
	count  int32
	use    buffer.Use
	cached bool // the page is in the CPU's caches
	kept   bool // one of its count outlasts the transaction
}

var pinWork = basis.Estimated(10*sim.Nanosecond, "the private bookkeeping of a pin or an unpin")

// NewBackend returns the buffer manager's state for a task.
func NewBackend(t *cpu.Task) *Backend { return &Backend{Backend: policies.Backend{Task: t}} }

// Pins returns how many buffers b has pinned, leaving out those that it only keeps.
func (b *Backend) Pins() (pins int) {
	for _, pin := range b.pins {
		if !pin.kept || pin.count > 1 {
			pins++
		}
	}
	return pins + b.streamPins
}

func (b *Backend) findPin(id buffer.ID) *privatePin {
	for i := range b.pins {
		if b.pins[i].id == id {
			return &b.pins[i]
		}
	}
	return nil
}

func (b *Backend) pinOf(id buffer.ID) *privatePin {
	pin := b.findPin(id)
	if pin == nil {
		sim.Fail("%s used buffer %d without a pin", b.Name, id)
	}
	return pin
}

// pinBuffer queues PinBuffer, and reports whether the page is known to have been read.
func (m *Manager) pinBuffer(b *Backend, found entry, use buffer.Use) (valid bool) {
	b.Compute(pinWork)
	if pin := b.findPin(found.id); pin != nil {
		pin.count++
	} else {
		b.pins = append(b.pins, privatePin{id: found.id, count: 1, use: use, cached: found.cached})
		m.Pool.Pin(b.Task, found.id, use)
	}
	return found.valid
}

// notePin records a pin that b has already counted in the header.
func (b *Backend) notePin(id buffer.ID) {
	b.pins = append(b.pins, privatePin{id: id, count: 1, use: buffer.Internal, cached: true})
}

// dropPin removes one of b's pins, and reports whether it was the last.
func (b *Backend) dropPin(id buffer.ID) (use buffer.Use, last bool) {
	b.Compute(pinWork)
	pin := b.pinOf(id)
	if pin.count--; pin.count > 0 {
		return pin.use, false
	}
	use = pin.use
	b.forgetPin(pin)
	return use, true
}

func (b *Backend) forgetPin(pin *privatePin) {
	last := len(b.pins) - 1
	if pin != &b.pins[last] { // copying what has just been changed stalls the host
		*pin = b.pins[last]
	}
	b.pins = b.pins[:last]
}

// unpinBuffer queues UnpinBuffer. In a design with BufMgrLock, the caller holds that.
func (m *Manager) unpinBuffer(b *Backend, id buffer.ID) {
	if use, last := b.dropPin(id); last {
		m.Pool.Unpin(b.Task, id, use)
	}
}

// ReleaseBuffer queues dropping one pin.
func (m *Manager) ReleaseBuffer(b *Backend, id buffer.ID) {
	if use, last := b.dropPin(id); last {
		m.lockPool(b)
		m.Pool.Unpin(b.Task, id, use)
		m.unlockPool(b)
	}
}

func (m *Manager) releaseIfValid(b *Backend, id buffer.ID) {
	if id != buffer.None {
		m.ReleaseBuffer(b, id)
	}
}

// UnlockReleaseBuffer queues releasing the content lock and one pin.
func (m *Manager) UnlockReleaseBuffer(b *Backend, id buffer.ID) {
	if !m.Pool.UnpinsWithUnlock() {
		m.UnlockBuffer(b, id)
		m.ReleaseBuffer(b, id)
		return
	}
	// The lock and the pin count share a word, so one subtraction releases both.
	use, last := b.dropPin(id)
	m.UnlockBuffer(b, id)
	if last {
		m.Pool.UnpinWithLast(b.Task, id, use)
	}
}

// UnlockReleaseAndReadBuffer leaves one page for another, as a descent of an index does.
func (m *Manager) UnlockReleaseAndReadBuffer(b *Backend, old buffer.ID, tag buffer.Tag) buffer.ID {
	if m.poolLock == nil {
		m.UnlockReleaseBuffer(b, old)
		return m.ReadBuffer(b, tag)
	}
	m.UnlockBuffer(b, old)
	return m.ReleaseAndReadBuffer(b, old, tag)
}
