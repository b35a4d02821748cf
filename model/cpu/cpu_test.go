package cpu_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

const (
	us = sim.Microsecond
	ms = sim.Millisecond
)

// job starts a task that does some work, and returns where its finishing time will be.
func job(m *cpu.Machine, start, work sim.Time) *sim.Time {
	finished := new(sim.Time)
	simtest.Start(m, start, func(t *cpu.Task) {
		t.Compute(work)
		t.Sync()
		*finished = m.Now()
	})
	return finished
}

func TestQueuedStepsOfAllTasksRunInTimeOrder(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(1, 2, 1))
	var times []sim.Time
	for _, work := range []sim.Time{3 * us, 5 * us} {
		simtest.Start(m, 0, func(task *cpu.Task) {
			for range 3 {
				task.Compute(work)
				task.Do(func(*cpu.Task, int, int) { times = append(times, m.Now()/us) }, 0, 0)
			}
		})
	}
	simtest.Run(t, m, ms)
	if want := []sim.Time{3, 5, 6, 9, 10, 15}; !slices.Equal(times, want) {
		t.Errorf("steps ran at %d us, want %d", times, want)
	}
}

func TestAnUntimedTaskActsAtOnceAndForFree(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(1, 1, 1))
	task, acted := m.NewTask("warm-up"), false
	task.Compute(ms)
	task.Do(func(*cpu.Task, int, int) { acted = true }, 0, 0)
	task.Sleep(ms, cpu.RunQueue)
	task.Sync()
	if simtest.Run(t, m, sim.Second); !acted || m.Steps() != 0 {
		t.Errorf("acted is %v after %d steps", acted, m.Steps())
	}
}

func TestSiblingsShareACoreOnlyWhileBothRun(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(1, 1, 2)) // two threads get 1.25 cores' worth
	short, long := job(m, 0, 10*ms), job(m, 0, 30*ms)
	simtest.Run(t, m, sim.Second)
	simtest.Near(t, "the short job's end", *short, 16*ms, 0.001)
	simtest.Near(t, "the long job's end", *long, 36*ms, 0.001)
}

func TestTasksFillCoresBeforeSiblings(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(2, 2, 2))
	ends := []*sim.Time{job(m, 0, ms), job(m, 0, ms), job(m, 0, ms), job(m, 0, ms)}
	simtest.Run(t, m, sim.Second)
	for _, end := range ends {
		simtest.Near(t, "a job's end", *end, ms, 0)
	}
}

func TestTheClockFallsAsCoresGetBusy(t *testing.T) {
	for tasks, speed := range map[int]float64{1: 2, 5: 2 * 0.9, 8: 2 * 0.8} {
		spec := simtest.Spec(1, 8, 1)
		spec.Speed, spec.LoadedClock = 2, 0.8
		m := simtest.NewMachine(t, spec)
		var done sim.Time
		for range tasks {
			task := m.NewTask("busy")
			task.StartSteps(0, func() {
				done += 10 * us
				task.Compute(10 * us)
				task.Do(func(*cpu.Task, int, int) {}, 0, 0)
			})
		}
		simtest.Run(t, m, 100*ms)
		simtest.Near(t, "the speed of a core", float64(done)/float64(100*ms)/float64(tasks), speed, 0.01)
	}
}

func TestAStallDoesNotDependOnTheCoresSpeed(t *testing.T) {
	spec := simtest.Spec(1, 1, 1)
	spec.Speed = 2
	m := simtest.NewMachine(t, spec)
	simtest.Start(m, 0, func(task *cpu.Task) {
		task.Compute(10 * us)
		task.Do(func(*cpu.Task, int, int) { task.Stall(3*us, m.Activity("Stall")) }, 0, 0)
		task.Settle()
		m.Stop()
	})
	m.Run(ms, 100)
	if got, want := m.TakeTimes(), (map[string]sim.Time{"CPU": 5 * us, "Stall": 3 * us}); !maps.Equal(got, want) {
		t.Errorf("the time went on %v, want %v", got, want)
	}
}

func TestWorkThatIsLeftForTheNextStepIsNotLost(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(1, 1, 1))
	var times []sim.Time
	note := func(*cpu.Task, int, int) { times = append(times, m.Now()) }
	simtest.Start(m, 0, func(task *cpu.Task) {
		task.Compute(us)
		task.Do(note, 0, 0)
		task.Compute(2 * us)
		task.DoAtOnce(note, 0, 0)
		task.SyncActions()
		note(task, 0, 0)
		task.Compute(4 * us)
		task.Do(note, 0, 0)
	})
	simtest.Run(t, m, ms)
	if want := []sim.Time{us, us, us, 7 * us}; !slices.Equal(times, want) || m.Steps() != 4 {
		t.Errorf("got the times %v in %d steps, want %v in 4", times, m.Steps(), want)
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

func TestASignalCostsTheCallerAndThenTheSleeper(t *testing.T) {
	spec := simtest.Spec(1, 2, 1)
	spec.WakeCall, spec.WakeLatency = 2*us, 3*us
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
		task.Signal(sleeper)
		task.Signal(sleeper) // the sleeper is not yet waiting again, so this one is kept
	})
	simtest.Run(t, m, sim.Second)
	if at := ms + 3*us + 2*us + 3*us; !slices.Equal(woken, []sim.Time{at, at}) {
		t.Errorf("two signals ended waits at %v, want two at %v", woken, at)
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
