package buffer

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// spinlockPins is 8.1 to 9.5. Each header has a spinlock, which every change takes.
type spinlockPins struct {
	pool  *Pool
	locks *lock.Spinlocks
}

var headerWork = basis.Estimated(3*sim.Nanosecond, "a few loads and stores under a header's lock")

func newSpinlockPins(pool *Pool, locks *lock.System) *spinlockPins {
	return &spinlockPins{pool, locks.NewSpinlocks("BufferHeader", pool.Size(), pool.Lines)}
}

func (p *spinlockPins) lock(t *cpu.Task, id ID) { p.locks.Acquire(t, int(id)) }

func (p *spinlockPins) unlock(t *cpu.Task, id ID) {
	t.Compute(headerWork)
	p.locks.Release(t, int(id))
}

func (p *spinlockPins) lockedUpdate(change headerChange) cpu.Action {
	return func(t *cpu.Task, id, arg int) {
		if p.locks.Take(t, id) {
			change(&p.pool.headers[id], arg)
			p.locks.DropAfter(t, id, headerWork)
		}
	}
}

func (p *spinlockPins) update(change headerChange) cpu.Action { return p.lockedUpdate(change) }
func (p *spinlockPins) unpin() cpu.Action                     { return p.update(p.pool.removePin) }
func (*spinlockPins) unpinsWithUnlock() bool                  { return false }
