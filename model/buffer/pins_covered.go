package buffer

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
)

// coveredPins is 7.4 and 8.0. The caller holds BufMgrLock, so a header costs only its cache line.
type coveredPins struct{ pool *Pool }

func (p coveredPins) lock(t *cpu.Task, id ID) { p.pool.Lines.Touch(t, int(id), cache.Store) }
func (coveredPins) unlock(*cpu.Task, ID)      {}

func (p coveredPins) lockedUpdate(change headerChange) cpu.Action {
	return func(t *cpu.Task, id, arg int) {
		if p.pool.Lines.Access(t, id, cache.Store) {
			change(&p.pool.headers[id], arg)
		}
	}
}

func (p coveredPins) update(change headerChange) cpu.Action { return p.lockedUpdate(change) }
func (p coveredPins) unpin() cpu.Action                     { return p.update(p.pool.removePin) }
func (coveredPins) unpinsWithUnlock() bool                  { return false }
