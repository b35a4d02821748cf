package policies

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
)

// atomicGuard is 9.5 and later. The hand moves by an atomic add, and only the freelist needs the spinlock.
type atomicGuard struct{ spinningFreelist }

func newAtomicGuard(e *Env) handGuard { return &atomicGuard{newSpinningFreelist(e)} }

// beginAllocation reads whether the background writer wants waking, and counts the allocation.
func (g *atomicGuard) beginAllocation(b *Backend) { g.line.Touch(b.Task, handLock, cache.TestThenSwap) }

func (g *atomicGuard) beginTick(t *cpu.Task, h *hand) { g.line.Touch(t, h.line, cache.Atomic) }
