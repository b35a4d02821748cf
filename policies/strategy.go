package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Strategy is freelist.c: it hands out the buffers on the freelist, and then the policy's victims.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Strategy struct {
	Policy
	// Allocations counts what GetBuffer has returned, and FromFreelist the
	// victims among them that the freelist gave. An empty buffer is no victim.
	Allocations, FromFreelist int64
	// WakeReclaimer, if set, is called when the freelist runs low.
	WakeReclaimer func(*cpu.Task)

	env     *Env
	control *control
	free    *freelist
}

// NewStrategy returns the strategy that Env.Config asks for, with every buffer on the freelist.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func NewStrategy(e *Env) *Strategy {
	design, found := Find(e.Config.Policy)
	if !found {
		sim.Fail("there is no policy %q", e.Config.Policy)
	}
	e.control.init(e)
	s := &Strategy{Policy: newPolicy(design, e), env: e, control: &e.control, free: newFreelist(e)}
	e.checker().Share("the freelist", &s.free)
	return s
}

// GetBuffer is StrategyGetBuffer. It returns a pinned buffer in which to load a page.
func (s *Strategy) GetBuffer(b *Backend, page buffer.Tag) buffer.ID {
	s.control.guard.beginAllocation(b)
	b.Sync()
	s.control.moved[b.partition].allocations++
	id := s.popUsable(b)
	if id == buffer.None {
		b.looks = 0
		id = s.Victim(b, page)
	} else if s.env.Pool.StaleHeader(id).Tag != buffer.NoTag {
		s.FromFreelist++
	}
	s.Allocations++
	s.control.guard.endAllocation(b)
	return id
}

// popUsable pins the first buffer of the freelist that nobody has used since it was listed.
func (s *Strategy) popUsable(b *Backend) buffer.ID {
	for s.hasFreeBuffer(b.Task) {
		s.control.guard.beginPop(b.Task)
		id := s.free.pop()
		if id != buffer.None {
			s.env.Pool.Lines.Touch(b.Task, int(id), cache.Store) // its link
		}
		s.control.guard.endPop(b.Task)
		if id == buffer.None {
			break
		}
		h := s.env.Pool.Lock(b.Task, id)
		usable := h.Reusable()
		if usable {
			h.Pins++
		}
		s.env.Pool.Unlock(b.Task, id)
		if usable {
			return id
		}
		b.Sync()
	}
	return buffer.None
}

// hasFreeBuffer is the look at the freelist that takes no lock.
func (s *Strategy) hasFreeBuffer(t *cpu.Task) bool {
	length := s.free.length
	if s.WakeReclaimer != nil && length < s.lowWater() {
		s.WakeReclaimer(t)
	}
	return length > 0
}

// Listed returns how many buffers the freelist has, at no cost.
func (s *Strategy) Listed() int { return s.free.length }

// locked runs f with a hand or, if h is nil, the freelist to itself.
func (s *Strategy) locked(t *cpu.Task, h *hand, f func()) {
	s.control.guard.lock(t, h)
	t.Sync()
	f()
	s.control.guard.unlock(t, h)
}

// FreeBuffer is StrategyFreeBuffer: an empty buffer becomes the next to be used.
func (s *Strategy) FreeBuffer(t *cpu.Task, id buffer.ID) {
	if s.env.hasFreelist() {
		s.locked(t, nil, func() { s.free.pushFront(id) })
	}
}

// OfferBuffer appends a reusable buffer, which keeps its page, to the freelist.
func (s *Strategy) OfferBuffer(t *cpu.Task, id buffer.ID) {
	s.locked(t, nil, func() { s.free.pushBack(id) })
}

// GiveUp says that an empty buffer from GetBuffer was not needed after all.
// A sweep will come across it again; a policy with lists has never heard of it.
func (s *Strategy) GiveUp(t *cpu.Task, id buffer.ID) {
	if !s.env.Config.Traits().SweepsUsageCounts {
		s.FreeBuffer(t, id)
	}
}

// Partitions returns how many clock hands there are.
func (s *Strategy) Partitions() int { return len(s.control.hands) }

// Range returns the buffers that a partition's hand goes round.
func (s *Strategy) Range(partition int) (first, size int64) {
	h := &s.control.hands[partition]
	return h.first, h.size
}

// SyncStart is StrategySyncStart: how far a partition's hand has moved in all, and its allocations since the last call.
func (s *Strategy) SyncStart(t *cpu.Task, partition int) (ticks, allocations int64) {
	s.locked(t, &s.control.hands[partition], func() {
		moved := &s.control.moved[partition]
		ticks, allocations, moved.allocations = moved.ticks, moved.allocations, 0
	})
	if !s.env.Config.Traits().SweepsUsageCounts {
		ticks = 0 // the background writer goes by usage counts, which only a sweep lowers
	}
	return ticks, allocations
}

// Ticks returns how far the clock hands have moved, or 0 for a policy that uses none.
func (s *Strategy) Ticks() (ticks int64) {
	for _, moved := range s.control.moved {
		ticks += moved.ticks
	}
	return ticks
}
