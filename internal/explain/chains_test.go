package explain

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

func TestChainsLeadFromHolderToHolder(t *testing.T) {
	p := bundled.Point(t, 1)
	m := cpu.NewMachine(&p.Machine, 1)
	defer m.Close()
	locks := lock.NewSystem(cache.NewMemory(m), &p.Postgres.Locks)
	mapping := locks.NewLWLocks("Mapping", 2, locks.Memory.NewArray("Mapping", 2, 128))
	freelist := locks.NewSpinlocks("Freelist", 1, locks.Memory.NewArray("Freelist", 1, 128))
	start := func(program func(t *cpu.Task)) *cpu.Task {
		task := m.NewTask("task")
		task.Start(sim.Time(task.ID)*100*sim.Microsecond, func() { program(task) })
		return task
	}
	start(func(t *cpu.Task) { freelist.Hold(t, 0, sim.Second) })
	start(func(t *cpu.Task) {
		mapping.Acquire(t, 0, lock.Exclusive)
		freelist.Acquire(t, 0)
	})
	reader := start(func(t *cpu.Task) { mapping.Acquire(t, 0, lock.Shared) })
	writer := start(func(t *cpu.Task) {
		mapping.Acquire(t, 1, lock.Exclusive)
		t.Sleep(sim.Second, m.Activity("IO:New"))
	})
	follower := start(func(t *cpu.Task) { mapping.Acquire(t, 1, lock.Shared) })
	rowWaiter := start(func(t *cpu.Task) {
		t.NoteWait(m.Activity("Lock:new"), follower)
		t.Await(m.Activity("Lock:new"))
	})
	m.Run(900*sim.Microsecond, 1_000_000)

	var samples chainSamples
	for task, weight := range map[*cpu.Task]sim.Time{reader: 3, follower: 1, rowWaiter: 1, writer: 1} {
		samples.add(locks, task, weight)
	}
	want := []Chain{
		{[]string{"LWLock:Mapping", "Spin:Freelist"}, BackingOff, 0.375},
		{[]string{"Lock:new", "LWLock:Mapping", "IO:New"}, Reached, 0.25},
		{[]string{"LWLock:Mapping", "IO:New"}, Reached, 0.125},
	}
	if diff := cmp.Diff(want, samples.shares(map[string]float64{"LWLock:Mapping": 0.5, "Lock:new": 0.25})); diff != "" {
		t.Error(diff)
	}
}
