package lock

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

const (
	ns = sim.Nanosecond
	us = sim.Microsecond
	ms = sim.Millisecond
)

var (
	bothKinds   = []settings.LWLockKind{settings.GuardedLWLocks, settings.AtomicLWLocks}
	thisMachine = []settings.Architecture{"x86-64"}
)

// fixture is a machine with an array of each kind of lock.
type fixture struct {
	*cpu.Machine
	system *System
	lw     *LWLocks
	spin   *Spinlocks
}

// manyLocks is more than a table has entries, so that some share one.
const manyLocks = 4 * maxEntries

func newFixture(t interface{ Cleanup(func()) }, machine *settings.Machine, spec settings.Locks) *fixture {
	if spec.SpinSleep == 0 {
		spec.SpinSleep, spec.SpinSleepUnit = ms, us
	}
	m := simtest.NewMachine(t, machine)
	memory := cache.NewMemory(m)
	system := NewSystem(memory, &spec)
	return &fixture{
		Machine: m, system: system,
		lw:   system.NewLWLocks("Test", manyLocks, memory.NewArray("LWLocks", manyLocks, 32)),
		spin: system.NewSpinlocks("Plain", manyLocks, memory.NewArray("Spinlocks", manyLocks, 32)),
	}
}

func (f *fixture) at(start sim.Time, program func(t *cpu.Task)) *cpu.Task {
	return simtest.Start(f.Machine, start, program)
}
