// Package policies decides which buffer to evict, and how that choice is locked.
//
// A policy is one file that implements Policy, and one line in registry.go or a call of Register.
//
// # Left out of the policies and proposals
//
//   - The papers define which page goes, and no more. The locking of fifo, clock, arc, 2q, sieve and s3-fifo is a guess at a first
//     port, and lock-free queues or batched updates would scale further.
//   - The background writer cleans ahead of clock-sweep alone. Under any other policy backends write their own dirty victims, and
//     usage_counts mean nothing.
//   - The warm-up replaces the pool at most eight times. On 32,768 buffers sieve then still missed 3% to 6% more than after 25 times.
//   - lru moves a buffer at each hit, where 7.4 moved it at the last unpin. s3-fifo does not send new pages to its main queue while the
//     pool first fills, as later versions of libCacheSim do.
//   - The source of the freelists that were proposed in 2013 and 2014 was not found. The first is built from its mail, and the
//     reclaimer's watermarks are a guess.
//   - clock_sweep_batch follows v8 of commitfest entry 7000, by Jim Mlodgenski and Greg Burd, without its spinlock in each pass or its
//     second patch, which replaces usage counts.
//   - clock_sweep_partitions follows Tomas Vondra's "Adding basic NUMA awareness". It works out the balance at no cost and at growing
//     intervals, not in the background writer's rounds, so how fast the proposal reacts is not modelled.
//   - buffer_placement changes only the latency of cache misses, and its first-touch is a rule, not a record of who touched what.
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
