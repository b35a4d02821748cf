package cpu_test

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

func TestTasksFillCoresBeforeSiblings(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(2, 2, 2))
	ends := []*sim.Time{job(m, 0, ms), job(m, 0, ms), job(m, 0, ms), job(m, 0, ms)}
	simtest.Run(t, m, sim.Second)
	for _, end := range ends {
		simtest.Near(t, "a job's end", *end, ms, 0)
	}
}

func TestAWakeUpCostsNoStepOfItsOwn(t *testing.T) {
	spec := simtest.Spec(1, 1, 1)
	spec.WakeLatency = 3 * us
	m := simtest.NewMachine(t, spec)
	var steps [2]int64
	var ended [2]sim.Time
	note := func(_ *cpu.Task, i, _ int) { steps[i], ended[i] = m.Steps(), m.Now() }
	simtest.Start(m, 0, func(task *cpu.Task) {
		task.Do(note, 0, 0)
		task.Sleep(ms, m.Activity("Idle"))
		task.Compute(us)
		task.Do(note, 1, 0)
	})
	simtest.Run(t, m, sim.Second)
	// One timer ends the sleep, and another the work.
	if took, want := ended[1]-ended[0], ms+4*us; took != want || steps[1]-steps[0] != 2 {
		t.Errorf("the sleep and the work took %v in %d steps, want %v in 2", took, steps[1]-steps[0], want)
	}
}

func TestBusyTasksTakeTurnsInSlices(t *testing.T) {
	// The period of 24 ms is divided among the tasks, but a slice is at least 3 ms.
	for tasks, slice := range map[int]sim.Time{2: 12 * ms, 4: 6 * ms, 16: 3 * ms} {
		m := simtest.NewMachine(t, simtest.Spec(1, 1, 1))
		var running *cpu.Task
		turns, steps := 0, make([]int, tasks)
		for i := range tasks {
			simtest.Start(m, 0, func(task *cpu.Task) {
				for {
					task.Compute(100 * us)
					if task.Sync(); running != task {
						running, turns = task, turns+1
					}
					steps[i]++
				}
			})
		}
		simtest.Run(t, m, 2*sim.Second)
		simtest.Near(t, "the mean slice", 2*sim.Second/sim.Time(turns), slice, 0.15)
		simtest.Near(t, "the least CPU time of a task", slices.Min(steps), slices.Max(steps), 0.05)
	}
}

func TestOnlyARestedTaskPreemptsOnWaking(t *testing.T) {
	for _, c := range []struct {
		wakes   sim.Time // the rival has run for this long, and the granularity is 4 ms
		preempt bool
	}{{2 * ms, false}, {50 * ms, true}} {
		m := simtest.NewMachine(t, simtest.Spec(1, 1, 1))
		rival, woken := job(m, 0, 100*ms), job(m, c.wakes, 10*us)
		simtest.Run(t, m, sim.Second)
		if atOnce := *woken == c.wakes+10*us; atOnce != c.preempt || *woken > c.wakes+24*ms {
			t.Errorf("a task woken at %v finished at %v", c.wakes, *woken)
		}
		simtest.Near(t, "the pre-empted job's end", *rival, 100*ms+10*us, 1e-6)
	}
}

func TestAWaitingTaskMovesToAnIdleSocket(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(2, 1, 1))
	first, _, third := job(m, 0, 100*ms), job(m, 0, us), job(m, 0, 100*ms)
	simtest.Run(t, m, sim.Second)
	simtest.Near(t, "the later end", max(*first, *third), 100*ms, 0.05)
}

func TestANotificationWakesASleeperOrEndsItsNextWait(t *testing.T) {
	spec := simtest.Spec(1, 2, 1)
	spec.WakeLatency = 3 * us
	m := simtest.NewMachine(t, spec)
	var woken []sim.Time
	sleeper := simtest.Start(m, 0, func(task *cpu.Task) {
		for range 3 {
			task.Await(m.Activity("Idle"))
			task.Settle()
			woken = append(woken, m.Now())
		}
	})
	simtest.Start(m, ms, func(task *cpu.Task) {
		for range 2 { // at the second the sleeper is not yet waiting again, so it is kept
			task.Compute(2 * us)
			task.Sync()
			sleeper.Notify()
		}
	})
	simtest.Run(t, m, sim.Second)
	if at := ms + 3*us + 2*us + 3*us; !slices.Equal(woken, []sim.Time{at, at}) {
		t.Errorf("two notifications ended waits at %v, want two at %v", woken, at)
	}
}

// Tasks that think and then compute on one CPU are the machine-repairman queue.
func TestOneCPUMatchesTheRepairmanModel(t *testing.T) {
	const tasks, think, service = 8, 60 * us, 10 * us
	m := simtest.NewMachine(t, simtest.Spec(1, 1, 1))
	thinking, cycles := m.Activity("Think"), 0
	for i := range tasks {
		simtest.Start(m, 0, func(task *cpu.Task) {
			for random := m.Seed.Derive("task", i).Stream(); ; cycles++ {
				task.Sleep(random.Exponential(think), thinking)
				task.Compute(random.Exponential(service))
				task.Settle()
			}
		})
	}
	simtest.Run(t, m, sim.Second)
	times := m.TakeTimes()
	cycle := simtest.RepairmanCycle(tasks, think, service)
	simtest.Near(t, "the mean cycle", tasks*sim.Second/sim.Time(cycles), cycle, 0.01)
	simtest.Near(t, "the mean wait for the CPU", times["RunQueue"]/sim.Time(cycles), cycle-think-service, 0.03)
	simtest.Near(t, "the sum of all activities", times["CPU"]+times["RunQueue"]+times["Think"], tasks*sim.Second, 0)
}

func TestOnlyUnpinnedTasksLeaveABusyNode(t *testing.T) {
	for _, pinned := range []bool{false, true} {
		m := simtest.NewMachine(t, simtest.Spec(2, 1, 1))
		for range 2 {
			task := m.NewTask("task")
			if task.PlaceOn(0, 0); pinned {
				task.PinToNode()
			}
			task.Start(0, func() { task.Compute(sim.Second) })
		}
		simtest.Run(t, m, 100*sim.Millisecond)
		if together := m.Tasks()[0].Place.Node == m.Tasks()[1].Place.Node; together != pinned {
			t.Errorf("pinned is %v, and whether the tasks share a node is %v", pinned, together)
		}
	}
}
