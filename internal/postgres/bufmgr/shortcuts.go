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

// A stream can hold hundreds of pins, which would make each search of its backend's pins slow. So it keeps them apart,
// as pins in their own right, from when it takes them until it hands them out.

// movePinToStream takes a pin that b has just made.
func (m *Manager) movePinToStream(b *Backend, id buffer.ID) (cached bool) {
	b.streamPins++
	pin := b.pinOf(id)
	if cached = pin.cached; pin.count == 1 {
		b.forgetPin(pin)
		return cached
	}
	pin.count--
	m.lockPool(b)
	m.Pool.Pin(b.Task, id, buffer.Internal)
	m.unlockPool(b)
	return cached
}

// movePinFromStream makes a stream's pin one of b's ordinary ones.
func (m *Manager) movePinFromStream(b *Backend, id buffer.ID, use buffer.Use, cached bool) {
	b.streamPins--
	pin := b.findPin(id)
	if pin == nil {
		b.pins = append(b.pins, privatePin{id: id, count: 1, use: use, cached: cached})
		return
	}
	pin.count++
	m.lockPool(b)
	m.Pool.Unpin(b.Task, id, buffer.Internal)
	m.unlockPool(b)
}

// readsAhead reports whether b's streams start a read before they need it. Nobody could carry one out for an untimed backend.
func (m *Manager) readsAhead(b *Backend) bool { return m.aio.Asynchronous() && !b.Untimed }

// The simulation breaks a long scan off whenever it brings all processes to rest. If it began anew each time, its
// short timed windows would see only the first, small reads. So its stream is put aside, and goes on as it was.

// Park waits for the reads under way and drops the stream's pins, but remembers its place.
func (s *ReadStream) Park() {
	if !s.open || s.parked || s.pageByPage {
		return
	}
	for n := range s.iosInProgress {
		s.m.awaitRead(s, s.operation(n))
	}
	s.dropPins(s.pinned + s.forwarded)
	s.parked, s.m.streamWasParked = true, true
}

// Unpark pins the buffers again, and reports whether the stream is open. It is ended if one has been evicted meanwhile.
func (s *ReadStream) Unpark() bool {
	if !s.open || !s.parked {
		return s.open
	}
	m, b := s.m, s.b
	for n := range s.pinned + s.forwarded {
		slot := s.slot(s.oldest + n)
		m.lockPool(b)
		h := m.Pool.Lock(b.Task, slot.id)
		stayed := h.Tag == slot.tag && (!slot.valid || h.Flags&buffer.Valid != 0)
		if stayed {
			h.Pins++
			b.streamPins++
		}
		m.Pool.Unlock(b.Task, slot.id)
		if m.unlockPool(b); !stayed {
			s.dropPins(n)
			s.End()
			return false
		}
	}
	s.parked = false
	for n := range s.iosInProgress {
		if op := s.operation(n); op.done < op.blocks && m.readsAhead(b) {
			m.asyncReadBuffers(s, op)
		}
	}
	return true
}

// dropPins gives up the pins of so many of the oldest buffers, which is no use of them.
func (s *ReadStream) dropPins(buffers int) {
	s.m.lockPool(s.b)
	for n := range buffers {
		s.m.Pool.Unpin(s.b.Task, s.slot(s.oldest+n).id, buffer.Internal)
	}
	s.m.unlockPool(s.b)
	s.b.streamPins -= buffers
}
