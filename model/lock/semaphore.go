package lock

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// semaphores adds the kernel's locking to the tasks' own semaphores.
type semaphores struct {
	setLocks  bool
	setFreeAt []sim.Time
	setWait   cpu.Activity
	post      cpu.Action
}

// semaphoresPerSet is how many System V semaphores PostgreSQL asks for at once.
const semaphoresPerSet = 16

func (s *System) initSemaphores() {
	machine := s.Machine
	s.setLocks = s.spec.SystemVSemaphore && machine.Spec.SemaphoreSetLock
	s.setWait = machine.Activity("Spin:SemaphoreSet")
	s.post = func(t *cpu.Task, sleeper, _ int) { s.wake(t, machine.Tasks()[sleeper]) }
}

// Post queues PGSemaphoreUnlock, which ends one Await of sleeper.
func (s *System) Post(t, sleeper *cpu.Task) {
	t.Compute(s.Machine.Spec.WakeCall)
	t.Do(s.post, sleeper.ID, 0)
}

var setLockParts = basis.Estimated(2, "a wake-up holds the kernel's lock on a set of semaphores for one part in so many of its call")

// wake is the end of the system call. Where a set has one kernel lock, the
// calls on that set take turns for a part of their length.
func (s *semaphores) wake(t, sleeper *cpu.Task) {
	if s.setLocks {
		set, now := sleeper.ID/semaphoresPerSet, t.Machine.Now()
		for len(s.setFreeAt) <= set {
			s.setFreeAt = append(s.setFreeAt, 0)
		}
		start := max(now, s.setFreeAt[set])
		s.setFreeAt[set] = start + t.TimeFor(t.Machine.Spec.WakeCall)/sim.Time(setLockParts)
		t.Stall(start-now, s.setWait)
	}
	sleeper.Notify()
}
