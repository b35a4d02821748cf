package buffer

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
)

// casPins is 9.6 to 18. The lock is a bit of the header's state word, and a pin is a
// compare-and-swap on that word, which waits while the bit is set.
type casPins struct{ *spinlockPins }

func newCASPins(pool *Pool, locks *lock.System) casPins {
	p := casPins{newSpinlockPins(pool, locks)}
	p.locks.InStateWord(pool.config.HeaderLockTests, cache.Store)
	return p
}

func (p casPins) update(change headerChange) cpu.Action {
	return func(t *cpu.Task, id, arg int) {
		if p.locks.Swap(t, id) {
			change(&p.pool.headers[id], arg)
		}
	}
}

func (p casPins) unpin() cpu.Action { return p.update(p.pool.removePin) }
