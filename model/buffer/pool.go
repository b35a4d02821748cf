// Package buffer has the buffer pool's shared data: tags, headers and the
// mapping table. Only the contents of pages are absent.
package buffer

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Tag names a page: a relation's number above a block number.
type Tag uint64

// NoTag is the tag of an empty buffer.
const NoTag = ^Tag(0)

const blockBits = 40

// TagOf returns the tag of a relation's block.
func TagOf(relation int, block int64) Tag { return Tag(relation)<<blockBits | Tag(block) }

// Relation returns the number of the page's relation.
func (t Tag) Relation() int { return int(t >> blockBits) }

// Block returns the page's block number.
func (t Tag) Block() int64 { return int64(t & (1<<blockBits - 1)) }

// Hash returns the hash code that chooses the page's bucket and partition.
func (t Tag) Hash() uint32 { return uint32(sim.Mix(uint64(t)+1) >> 32) }

// ID is a buffer's number, from 0.
type ID int32

// None is no buffer.
const None ID = -1

// Flags are the BM_ flags of a header.
type Flags uint8

// The flags.
const (
	Valid Flags = 1 << iota
	Dirty
	JustDirtied
	IOInProgress
	CheckpointNeeded
)

// Header is a buffer descriptor.
type Header struct {
	Tag   Tag
	Pins  uint16
	Usage uint8
	Flags Flags
}

// Reusable reports whether a clock sweep would take the buffer.
func (h *Header) Reusable() bool { return h.Pins == 0 && h.Usage == 0 }

// Use says what a pin does to the usage count.
type Use int

// The kinds of use.
const (
	Normal   Use = iota // raise it, up to the cap
	Bulk                // raise it only from 0 to 1, as a ring does
	Internal            // leave it
)

// headerWork is a few loads and stores under a header's lock.
const headerWork = 3 * sim.Nanosecond

// Pool is the array of buffer headers.
type Pool struct {
	// Lines is the descriptors' memory.
	Lines *cache.Array

	headers []Header
	config  *settings.Postgres
	locks   *lock.Spinlocks // nil where BufMgrLock covers the headers
	cas     bool

	pin, unpin, unpinForFree, setFlags, swap cpu.Action
}

// NewPool returns a pool of empty buffers.
func NewPool(locks *lock.System, config *settings.Postgres, state *sim.State) *Pool {
	size := int(config.SharedBuffers)
	p := &Pool{
		Lines:   locks.Memory.NewArray("BufferDescriptors", size, config.DescriptorSize),
		headers: sim.Large[Header](size), config: config,
	}
	for i := range p.headers {
		p.headers[i].Tag = NoTag
	}
	sim.KeepSlice(state, &p.headers)
	if config.BufferMapping != settings.GlobalLock {
		p.locks = locks.NewSpinlocks("BufferHeader", size, p.Lines)
		if p.cas = config.BufferPins != settings.SpinlockPins; p.cas {
			p.locks.InStateWord(config.HeaderLockTests, cache.Store)
		}
	}
	p.pin = p.newUpdate(p.addPin)
	p.unpin = p.newUpdate(p.removePin)
	p.setFlags = p.newUpdate(func(h *Header, flags int) { h.Flags |= Flags(flags) })
	p.swap = p.newUpdate(func(*Header, int) {})
	p.unpinForFree = func(_ *cpu.Task, id, use int) { p.removePin(&p.headers[id], use) }
	if p.cas && config.BufferPins == settings.CASSubtractPins {
		p.unpin = func(t *cpu.Task, id, use int) {
			if p.Lines.Access(t, id, cache.Atomic) {
				p.removePin(&p.headers[id], use)
			}
		}
	}
	return p
}

// Size returns NBuffers.
func (p *Pool) Size() int { return len(p.headers) }

// Headers returns all headers at no cost and with no Sync: for an observer, or
// for a program that has Synced or whose pin keeps what it reads from changing.
func (p *Pool) Headers() []Header { return p.headers }

// Header returns a header as it is once t's queued steps have run. Reading it costs nothing.
func (p *Pool) Header(t *cpu.Task, id ID) *Header {
	t.Sync()
	return &p.headers[id]
}

// Lock is LockBufHdr.
func (p *Pool) Lock(t *cpu.Task, id ID) *Header {
	if p.locks == nil {
		p.Lines.Touch(t, int(id), cache.Store)
	} else {
		p.locks.Acquire(t, int(id))
	}
	return p.Header(t, id)
}

// Swap returns a header at the instant of a successful compare-and-swap on it.
// The caller may change it before it next queues a step.
func (p *Pool) Swap(t *cpu.Task, id ID) *Header {
	t.Do(p.swap, int(id), 0)
	return p.Header(t, id)
}

// Unlock queues UnlockBufHdr.
func (p *Pool) Unlock(t *cpu.Task, id ID) {
	if p.locks != nil {
		t.Compute(headerWork)
		p.locks.Release(t, int(id))
	}
}

// Pin queues a backend's first pin of a buffer.
func (p *Pool) Pin(t *cpu.Task, id ID, use Use) { t.Do(p.pin, int(id), int(use)) }

// Unpin queues a backend's last unpin of a buffer.
func (p *Pool) Unpin(t *cpu.Task, id ID, use Use) { t.Do(p.unpin, int(id), int(use)) }

// UnpinWithLast is Unpin done by the same instruction as the step before it.
func (p *Pool) UnpinWithLast(t *cpu.Task, id ID, use Use) {
	t.DoAtOnce(p.unpinForFree, int(id), int(use))
}

// SetFlags queues setting flags, as MarkBufferDirty does.
func (p *Pool) SetFlags(t *cpu.Task, id ID, flags Flags) { t.Do(p.setFlags, int(id), int(flags)) }

func (p *Pool) addPin(h *Header, use int) {
	h.Pins++
	if !p.config.UsageAtUnpin {
		p.countUse(h, Use(use))
	}
}

func (p *Pool) removePin(h *Header, use int) {
	if h.Pins == 0 {
		sim.Fail("a buffer of relation %d was unpinned more often than pinned", h.Tag.Relation())
	}
	h.Pins--
	if p.config.UsageAtUnpin {
		p.countUse(h, Use(use))
	}
}

func (p *Pool) countUse(h *Header, use Use) {
	if use == Normal && int(h.Usage) < p.config.MaxUsageCount || use == Bulk && h.Usage == 0 {
		h.Usage++
	}
}

// newUpdate returns the step that changes a header in the way that pins do.
func (p *Pool) newUpdate(change func(h *Header, arg int)) cpu.Action {
	if !p.cas {
		return p.NewLockedUpdate(change)
	}
	return func(t *cpu.Task, id, arg int) {
		if p.locks.Swap(t, id) {
			change(&p.headers[id], arg)
		}
	}
}

// NewLockedUpdate returns a step, for Task.Do with a buffer's ID, that changes its header under its lock.
func (p *Pool) NewLockedUpdate(change func(h *Header, arg int)) cpu.Action {
	if p.locks == nil {
		return func(t *cpu.Task, id, arg int) {
			if p.Lines.Access(t, id, cache.Store) {
				change(&p.headers[id], arg)
			}
		}
	}
	return func(t *cpu.Task, id, arg int) {
		if p.locks.Take(t, id) {
			change(&p.headers[id], arg)
			p.locks.DropAfter(t, id, headerWork)
		}
	}
}
