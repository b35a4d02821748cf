package aio

import (
	"slices"

	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Handle is PgAioHandle: one read of consecutive pages. Its owner keeps it, and uses it again once that read is complete.
type Handle struct {
	// Buffers receive the pages.
	Buffers []buffer.ID

	first       buffer.Tag
	owner       *process
	generation  int64
	state       state
	synchronous bool
	copiedBy    *cpu.Task
	waiters     []*cpu.Task
	// readyAt is when io_uring has its pages.
	readyAt sim.Time
}

type state uint8

const (
	completed state = iota
	staged
	submitted
)

func (h *Handle) reset(owner *process, first buffer.Tag) {
	*h = Handle{Buffers: h.Buffers[:0], first: first, owner: owner, generation: h.generation + 1, state: staged, waiters: h.waiters}
}

// CopiedBy reports whether it was t that copied the pages of a complete read, and so has them in its caches.
func (h *Handle) CopiedBy(t *cpu.Task) bool { return h.copiedBy == t }

// reclaim notes that p has seen the read complete, which counts only if p is its owner.
func (h *Handle) reclaim(p *process) {
	if i := slices.Index(p.inFlight, h); i >= 0 {
		p.inFlight = slices.Delete(p.inFlight, i, i+1)
	}
}

// Ref is PgAioWaitRef. It names one use of a handle; its zero value names none.
type Ref struct {
	handle     *Handle
	generation int64
}

// Ref returns the name of the handle's present read.
func (h *Handle) Ref() Ref { return Ref{h, h.generation} }

// Valid reports whether r names a read.
func (r Ref) Valid() bool { return r.handle != nil }

func (r Ref) current() bool { return r.handle.generation == r.generation }

func (r Ref) done(t *cpu.Task) bool {
	t.Checked.Touches("the state of a read")
	return !r.current() || r.handle.state == completed
}
