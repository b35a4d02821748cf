// Package policies decides which buffer to evict, and how that choice is locked.
//
// A policy is one file that implements Policy, and one line in registry.go or a call of Register.
package policies

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Policy is a replacement policy. Many backends are in its methods at once, so
// it guards its own state, usually with Env.Lock.
type Policy interface {
	// Hit says that b found its page in a buffer. It can come before that page's Loaded.
	Hit(b *Backend, id buffer.ID)
	// Victim returns the buffer to evict so that a page can be read, pinned by
	// Env.Claim. It is called only when no buffer is empty. The caller may yet
	// give the buffer up, so the policy must not forget it.
	Victim(b *Backend, page buffer.Tag) buffer.ID
	// Loaded says that a buffer now holds page, in place of old, which is NoTag if it was empty.
	// The buffer need not have come from Victim: it may be new, or from a scan's ring.
	Loaded(b *Backend, id buffer.ID, old, page buffer.Tag)
}

// Backend is the process that a policy works for.
type Backend struct {
	*cpu.Task
	// Transaction differs from one transaction to the next.
	Transaction uint32
	// NextUse is when the page will next be asked for. Only a replay knows it.
	NextUse int64

	partition int // of the sweep, for the allocation under way
	claim     claim
	looks     int // at buffers, in that allocation
	// For the checks: the latest buffer that Claim pinned, and how many it has in this call of the policy.
	claimed buffer.ID
	claims  int
}

// Env is what a policy is built from.
type Env struct {
	Pool   *buffer.Pool
	Config *settings.Postgres
	Locks  *lock.System
	// State is where a policy registers, with sim.Keep, all that it has learnt during warm-up.
	State *sim.State
	// StrategyLock is BufFreelistLock, or nil where the caller holds BufMgrLock.
	StrategyLock *lock.LWLocks

	control control
	lists   []*lists // for Strategy.Check
}

// Lock returns once b holds the lock on the policy's state. Until Unlock, b may touch that state without a Sync.
func (e *Env) Lock(b *Backend) {
	if e.StrategyLock != nil {
		e.StrategyLock.Acquire(b.Task, 0, lock.Exclusive)
	} else {
		b.Sync()
	}
	b.Checked.Asks(e)
}

// Unlock undoes Lock.
func (e *Env) Unlock(b *Backend) {
	if b.Checked.LetsGo(e); e.StrategyLock != nil {
		e.StrategyLock.Release(b.Task, 0)
	}
}

// Claim pins a buffer as a victim, unless someone has it pinned.
func (e *Env) Claim(b *Backend, id buffer.ID) bool {
	e.countLook(b)
	h := e.Pool.Lock(b.Task, id)
	free := h.Pins == 0
	if free {
		h.Pins++
		b.claimed, b.claims = id, b.claims+1
	}
	e.Pool.Unlock(b.Task, id)
	return free
}

// PerBuffer returns a policy's own value for each buffer, which outlasts warm-up.
func PerBuffer[T any](e *Env) []T {
	values := sim.Large[T](e.Pool.Size())
	sim.KeepSlice(e.State, &values)
	return values
}

// Option returns the value of one of the policy's own settings.
func (e *Env) Option(o Option) float64 {
	if value, set := e.Config.PolicyOptions[o.Name]; set {
		return value
	}
	return o.Default
}

// share returns the number of buffers that an option gives as a share of the pool.
func (e *Env) share(o Option) int { return int(float64(e.Pool.Size()) * e.Option(o)) }

// Random returns a stream of random numbers that depends on the run's seed and on its purpose.
func (e *Env) Random(purpose string) *sim.Random {
	stream := e.Locks.Machine.Seed.Derive(purpose, 0).Stream()
	sim.Keep(e.State, &stream)
	return &stream
}

// AllPinned ends the simulation as PostgreSQL ends the query. It never really returns.
func AllPinned() buffer.ID {
	sim.Fail("no unpinned buffers available: shared_buffers is too small for so many clients")
	return buffer.None
}
