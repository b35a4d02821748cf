// Package lock has PostgreSQL's spinlocks, LWLocks and semaphores.
//
// Locks come in arrays, named by index. Spinning, queueing, sleeping and
// retrying all run as steps in the event loop, so a program that takes a lock
// is resumed at most once. For an untimed task every lock is free.
//
// # Left out of the locks
//
//   - Of the spinners that see a lock free only one tries for it, so the others' failed swaps are not charged.
//   - To save a step, a spinlock section of up to 200 ns runs to its end once begun, if its line had been idle for a millisecond, or
//     for 20 times its length while no task can pre-empt it.
package lock

import (
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// System is what all the locks of one machine share.
type System struct {
	Machine *cpu.Machine
	Memory  *cache.Memory

	spec      *settings.Locks
	random    sim.Random
	testFirst bool
	testRetry bool
	spinWork  sim.Time
	procs     []*proc
	classes   []*Class
	semaphores
}

// proc is what PGPROC and a backend's own variables hold for locking.
type proc struct {
	task *cpu.Task
	spinner
	section
	waiter
}

// Class is the counts for an array of locks, as LWLOCK_STATS would give them.
type Class struct {
	// Name is the wait event, such as "LWLock:BufferMapping" or "Spin:BufferStrategy".
	Name string
	// Free makes the locks, and all work done under them, take no time. They still exclude.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Free bool
	// Size is how many locks there are, and Memory is where they lie.
	Size   int
	Memory *cache.Array
	Counts

	check func(idle bool)
	// exclusiveAt counts exclusive holds by the low bits of the index.
	exclusiveAt [128]int64
	stallNext   sim.Time
	stallAt     int
}

// StallNextHolder holds up whoever next takes the busiest of these LWLocks exclusively, as a page fault or a pre-emption would.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (c *Class) StallNextHolder(length sim.Time) {
	c.stallNext, c.stallAt = length, slices.Index(c.exclusiveAt[:], slices.Max(c.exclusiveAt[:]))
}

// Counts is what has happened to a class of locks.
type Counts struct {
	Exclusive, Shared int64    // acquisitions
	Blocks            int64    // sleeps on an LWLock, or entries to a spinlock's slow path
	SpinSleeps        int64    // of spinlocks only
	Held              sim.Time // with any holder, summed over the locks
	AlsoHeld          sim.Time // by holders beyond the first
}

var spinLoop = basis.Estimated(sim.Nanosecond, "one spin, without its pause: a load, a count and a branch")

// NewSystem returns the locking of a release on a machine.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func NewSystem(memory *cache.Memory, spec *settings.Locks) *System {
	machine := memory.Machine
	architecture := machine.Spec.Architecture
	s := &System{
		Machine: machine, Memory: memory, spec: spec,
		random:    machine.Seed.Derive("spin sleeps", 0).Stream(),
		testFirst: slices.Contains(spec.SpinTestFirst, architecture),
		testRetry: slices.Contains(spec.SpinTestOnRetry, architecture),
		spinWork:  spinLoop,
	}
	if slices.Contains(spec.SpinPause, architecture) {
		s.spinWork += machine.Spec.Pause.Times(machine.Spec.Speed) // the pause is given as time on this machine
	}
	s.initSemaphores()
	return s
}

// Classes returns every class of locks, in the order in which they were made.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (s *System) Classes() []*Class { return s.classes }

func (s *System) newClass(name string, size int, memory *cache.Array) *Class {
	c := &Class{Name: name, Size: size, Memory: memory}
	s.classes = append(s.classes, c)
	return c
}

func (s *System) procOf(t *cpu.Task) *proc {
	for len(s.procs) <= t.ID {
		p := &proc{task: s.Machine.Tasks()[len(s.procs)]}
		p.limit = s.spec.SpinsPerDelay
		if p.limit == 0 {
			p.limit = maxSpins // where it settles on a multiprocessor
			if s.Machine.Spec.Threads() == 1 {
				p.limit = minSpins
			}
		}
		s.procs = append(s.procs, p)
	}
	return s.procs[t.ID]
}

// Awaited returns the lock that t waits for, if any, and a task that holds it.
// The holder is nil while the lock is free and a woken waiter has yet to run.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (s *System) Awaited(t *cpu.Task) (class *Class, index int, holder *cpu.Task) {
	switch p := s.procOf(t); {
	case p.spinningOn != nil:
		return p.spinningOn.Class, p.spinIndex, p.spinningOn.words.get(p.spinIndex).holder
	case p.queuedOn != nil:
		if holders := p.queuedOn.words.get(p.queueIndex).holders; len(holders) > 0 {
			holder = holders[0]
		}
		return p.queuedOn.Class, p.queueIndex, holder
	}
	return nil, 0, nil
}
