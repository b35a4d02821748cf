package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
)

// clockSweep is PostgreSQL's policy since 8.1. Pins raise a buffer's usage
// count; a hand goes round lowering the counts, and takes the first unpinned
// buffer that it finds at zero. A hit touches nothing but its own buffer.
type clockSweep struct{ *Env }

var clockSweepDesign = Design{
	Name:    "clock-sweep",
	Summary: "PostgreSQL's since 8.1: a clock with usage counts",
	Traits:  Traits{SweepsUsageCounts: true, Stateless: true, SettlesInOneTurn: true},
	New:     func(e *Env) Policy { return &clockSweep{e} },
}

func (*clockSweep) Hit(*Backend, buffer.ID)                            {}
func (*clockSweep) Loaded(*Backend, buffer.ID, buffer.Tag, buffer.Tag) {}

func (p *clockSweep) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	for range p.control.hands {
		if id := p.sweep(b); id != buffer.None {
			return id
		}
		b.partition = (b.partition + 1) % len(p.control.hands)
	}
	return AllPinned()
}

// sweep returns None if it finds a whole partition pinned.
func (p *clockSweep) sweep(b *Backend) buffer.ID {
	lap := p.control.hands[b.partition].size
	for tries := b.claim.left + lap; tries > 0; tries-- {
		id := p.Tick(b)
		h := p.inspect(b.Task, id)
		found := h.Reusable()
		if found {
			h.Pins++
		} else if p.age(h) {
			tries = b.claim.left + lap + 1
		}
		p.leave(b.Task, id)
		if found {
			return id
		}
	}
	return buffer.None
}

// age lowers the usage count of a buffer that the hand passes, if it may.
func (e *Env) age(h *buffer.Header) bool {
	if h.Usage == 0 || h.Pins > 0 && e.Config.SweepSkipsPinned {
		return false
	}
	h.Usage--
	return true
}

// inspect returns a header that the caller may change until it calls leave.
func (e *Env) inspect(t *cpu.Task, id buffer.ID) *buffer.Header {
	if e.Config.SweepLocksHeader {
		return e.Pool.Lock(t, id)
	}
	return e.Pool.Swap(t, id)
}

func (e *Env) leave(t *cpu.Task, id buffer.ID) {
	if e.Config.SweepLocksHeader {
		e.Pool.Unlock(t, id)
	}
}
