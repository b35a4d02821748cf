package policies

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
)

// lwlockGuard is 8.1 to 9.4. BufFreelistLock is held for a whole allocation, however long its sweep.
type lwlockGuard struct {
	noGuard
	*Env
}

func newLWLockGuard(e *Env) handGuard { return &lwlockGuard{Env: e} }

func (g *lwlockGuard) beginAllocation(b *Backend) { g.lock(b.Task, nil) }
func (g *lwlockGuard) endAllocation(b *Backend)   { g.unlock(b.Task, nil) }

func (g *lwlockGuard) lock(t *cpu.Task, _ *hand) {
	g.StrategyLock.Acquire(t, 0, lock.Exclusive)
	g.control.line.Touch(t, handLock, cache.Store)
}

func (g *lwlockGuard) unlock(t *cpu.Task, _ *hand) { g.StrategyLock.Release(t, 0) }
