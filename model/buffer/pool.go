// Package buffer has the buffer pool's shared data: tags, headers and the
// mapping table. Only the contents of pages are absent.
package buffer

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Pool is the array of buffer headers.
type Pool struct {
	// Lines is the descriptors' memory.
	Lines *cache.Array

	headers []Header
	stale   []Header // the same, but never hidden by the check of the Sync rule
	shared  *syncheck.State
	config  *settings.Postgres
	pinning pinning

	pin, unpin, unpinForFree, setFlags, swap cpu.Action
}

// NewPool returns a pool of empty buffers.
//
// Deprecated: It is for bufsim's own use, and will keep working.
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
	p.stale, p.shared = p.headers, locks.Machine.Checker.Share("the buffer headers", &p.headers)
	p.pinning = newPinning(p, locks)
	p.pin = p.pinning.update(p.addPin)
	p.unpin = p.pinning.unpin()
	p.setFlags = p.pinning.update(func(h *Header, flags int) { h.Flags |= Flags(flags) })
	p.swap = p.pinning.update(func(*Header, int) {})
	p.unpinForFree = func(_ *cpu.Task, id, use int) { p.removePin(&p.headers[id], use) }
	return p
}

// CoveredBy says that the holder of a lock has all headers to itself.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (p *Pool) CoveredBy(l *lock.LWLocks) { p.shared.Under(l.Class) }

// Size returns NBuffers.
func (p *Pool) Size() int { return len(p.headers) }

// Headers returns all headers at no cost, for an observer, an action or a program that has Synced.
func (p *Pool) Headers() []Header { return p.headers }

// Header returns a header as it is once t's queued steps have run. Reading it costs nothing.
func (p *Pool) Header(t *cpu.Task, id ID) *Header {
	t.Sync()
	return &p.headers[id]
}

// StaleHeader returns a header as it is before the caller's queued steps. The tag of a buffer that the caller has pinned is never out of date.
func (p *Pool) StaleHeader(id ID) Header { return p.stale[id] }

// Lock is LockBufHdr.
func (p *Pool) Lock(t *cpu.Task, id ID) *Header {
	if !t.Untimed {
		p.pinning.lock(t, id)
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
	if !t.Untimed {
		p.pinning.unlock(t, id)
	}
}

// Pin queues a backend's first pin of a buffer.
func (p *Pool) Pin(t *cpu.Task, id ID, use Use) { t.Do(p.pin, int(id), int(use)) }

// Unpin queues a backend's last unpin of a buffer.
func (p *Pool) Unpin(t *cpu.Task, id ID, use Use) { t.Do(p.unpin, int(id), int(use)) }

// UnpinsWithUnlock reports whether one instruction releases a content lock and a pin.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (p *Pool) UnpinsWithUnlock() bool { return p.pinning.unpinsWithUnlock() }

// UnpinWithLast is Unpin done by the same instruction as the step before it.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (p *Pool) UnpinWithLast(t *cpu.Task, id ID, use Use) {
	t.DoAtOnce(p.unpinForFree, int(id), int(use))
}

// SetFlags queues setting flags, as MarkBufferDirty does.
func (p *Pool) SetFlags(t *cpu.Task, id ID, flags Flags) { t.Do(p.setFlags, int(id), int(flags)) }

// NewLockedUpdate returns a step, for Task.Do with a buffer's ID, that changes its header under its lock.
func (p *Pool) NewLockedUpdate(change func(h *Header, arg int)) cpu.Action {
	return p.pinning.lockedUpdate(change)
}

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
