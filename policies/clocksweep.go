package policies

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// clockSweep is PostgreSQL's policy since 8.1. Pins raise a buffer's usage
// count; a hand goes round lowering the counts, and takes the first unpinned
// buffer that it finds at zero. A hit touches nothing but its own buffer.
type clockSweep struct {
	*Env
	control *control
	// ticks is how far the hand has moved since the start.
	ticks int64
}

// control is BufferStrategyControl: the hand, the freelist's ends, the count
// of allocations and buffer_strategy_lock, all on one cache line.
type control struct {
	line     *cache.Array
	spinlock *lock.Spinlocks
	// guard is what protects them. It is empty under BufMgrLock.
	guard settings.ClockHand
	// holder has the spinlock from StrategyGetBuffer's first hold, and makes its first tick in it.
	holder *cpu.Task
}

// The spinlocks of control. The reclaimer's freelist has its own, on another line.
const (
	handLock = iota
	reclaimedLock
)

// tickWork is the sweep's own work for each buffer. It is an estimate.
const tickWork = 4 * sim.Nanosecond

func newClockSweep(e *Env) Policy {
	p := &clockSweep{Env: e}
	sim.Keep(e.State, &p.ticks)
	return p
}

func (*clockSweep) Hit(*Backend, buffer.ID)                            {}
func (*clockSweep) Loaded(*Backend, buffer.ID, buffer.Tag, buffer.Tag) {}

func (p *clockSweep) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	for tries := p.Pool.Size(); tries > 0; tries-- {
		id := p.tick(b.Task)
		h := p.inspect(b.Task, id)
		found := h.Reusable()
		if found {
			h.Pins++
		} else if p.age(h) {
			tries = p.Pool.Size() + 1
		}
		p.leave(b.Task, id)
		if found {
			return id
		}
	}
	AllPinned()
	return buffer.None
}

// age lowers the usage count of a buffer that the hand passes, if it may.
func (p *clockSweep) age(h *buffer.Header) bool {
	if h.Usage == 0 || h.Pins > 0 && p.Config.SweepSkipsPinned {
		return false
	}
	h.Usage--
	return true
}

// inspect returns a header that the caller may change until it calls leave.
func (p *clockSweep) inspect(t *cpu.Task, id buffer.ID) *buffer.Header {
	if p.Config.SweepLocksHeader {
		return p.Pool.Lock(t, id)
	}
	return p.Pool.Swap(t, id)
}

func (p *clockSweep) leave(t *cpu.Task, id buffer.ID) {
	if p.Config.SweepLocksHeader {
		p.Pool.Unlock(t, id)
	}
}

// tick is ClockSweepTick: it moves the hand, and returns the buffer that was under it.
func (p *clockSweep) tick(t *cpu.Task) buffer.ID {
	c := p.control
	t.Compute(tickWork)
	switch {
	case c.guard == settings.HandAtomic:
		c.line.Touch(t, handLock, cache.Atomic)
	case c.guard == settings.HandSpinlock && c.holder != t:
		c.spinlock.Acquire(t, handLock)
	}
	t.Sync()
	id := buffer.ID(p.ticks % int64(p.Pool.Size()))
	p.ticks++
	if c.guard == settings.HandSpinlock {
		c.holder = nil
		c.spinlock.Release(t, handLock)
	}
	return id
}
