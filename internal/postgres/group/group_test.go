package group

import (
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// contend has many tasks make updates, checks each, and returns the lock's acquisitions for one.
func contend(t *testing.T, grouped bool, keys int) float64 {
	const tasks, rounds = 40, 100
	point := bundled.Point(t, 1)
	m := simtest.NewMachine(t, &point.Machine)
	system := lock.NewSystem(cache.NewMemory(m), &point.Postgres.Locks)
	locks := system.NewLWLocks("Test", 1, system.Memory.NewArray("Test", 1, 128))
	var applied [tasks]int
	inside, ended := false, 0
	u := New(system, "TestGroup", locks, func(holder, member *cpu.Task) {
		if inside || holder.ID%keys != member.ID%keys {
			t.Errorf("task %d updated for %d; another update was under way: %v", holder.ID, member.ID, inside)
		}
		inside = true
		holder.Compute(500 * sim.Nanosecond)
		holder.Sync()
		inside = false
		applied[member.ID]++
	})
	u.Grouped = grouped
	random := sim.Seed(1).Stream()
	for range tasks {
		simtest.Start(m, 0, func(task *cpu.Task) {
			for round := 1; round <= rounds; round++ {
				task.Compute(random.Exponential(5 * sim.Microsecond))
				if u.Update(task, 0, int64(task.ID%keys)); applied[task.ID] != round {
					t.Errorf("Update %d of task %d returned after %d were made", round, task.ID, applied[task.ID])
				}
			}
			ended++
		})
	}
	if simtest.Run(t, m, sim.Second); ended != tasks {
		t.Errorf("%d of %d tasks ended", ended, tasks)
	}
	return float64(locks.Exclusive) / (tasks * rounds)
}

func TestGroupsMakeEveryUpdateOnceWithFewerAcquisitions(t *testing.T) {
	alone, grouped, mixed := contend(t, false, 1), contend(t, true, 1), contend(t, true, 3)
	if alone != 1 || grouped > 0.7 || mixed <= grouped {
		t.Errorf("acquisitions for each update: %.2f alone, %.2f in groups, %.2f with three keys", alone, grouped, mixed)
	}
}
