package policies

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
)

// spinlockGuard is the code of late 2014, before the atomic hand. buffer_strategy_lock is taken for each tick.
type spinlockGuard struct {
	spinningFreelist
	// holder has the spinlock from the start of its allocation, and makes its first tick or pop in that hold.
	holder *cpu.Task
}

func newSpinlockGuard(e *Env) handGuard {
	return &spinlockGuard{spinningFreelist: newSpinningFreelist(e)}
}

func (g *spinlockGuard) beginAllocation(b *Backend) {
	if g.freelistLock == handLock {
		g.spinlock.Acquire(b.Task, handLock)
		g.holder = b.Task
	}
}

// endAllocation is for a policy that has found its victim without the hand.
func (g *spinlockGuard) endAllocation(b *Backend) {
	if g.holder == b.Task {
		g.holder = nil
		g.spinlock.Release(b.Task, handLock)
	}
}

// take locks a line, or goes on in the allocation's first hold.
func (g *spinlockGuard) take(t *cpu.Task, line int) {
	if g.holder == t {
		g.holder = nil
	} else {
		g.spinlock.Acquire(t, line)
	}
}

func (g *spinlockGuard) beginTick(t *cpu.Task, h *hand) {
	g.take(t, h.line)
	if t.Machine.Spec.Has(settings.GuardedFields) {
		t.Compute(tickWork)
		g.line.Touch(t, h.line, cache.Load) // nextVictimBuffer, whose line a spinner may have taken by now
	}
}

func (g *spinlockGuard) endTick(t *cpu.Task, h *hand) { g.spinlock.Release(t, h.line) }
func (g *spinlockGuard) beginPop(t *cpu.Task)         { g.take(t, g.freelistLock) }

// spinningFreelist guards the freelist with buffer_strategy_lock, or with the reclaimer's own spinlock.
type spinningFreelist struct {
	noGuard
	*control
	freelistLock int
}

func newSpinningFreelist(e *Env) spinningFreelist {
	f := spinningFreelist{control: &e.control, freelistLock: handLock}
	if e.Config.Freelist == settings.ReclaimerFreelist {
		f.freelistLock = reclaimedLock
	}
	return f
}

func (f *spinningFreelist) beginPop(t *cpu.Task)        { f.lock(t, nil) }
func (f *spinningFreelist) endPop(t *cpu.Task)          { f.unlock(t, nil) }
func (f *spinningFreelist) lock(t *cpu.Task, _ *hand)   { f.spinlock.Acquire(t, f.freelistLock) }
func (f *spinningFreelist) unlock(t *cpu.Task, _ *hand) { f.spinlock.Release(t, f.freelistLock) }
