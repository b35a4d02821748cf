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

func TestTheClockFallsAsCoresGetBusy(t *testing.T) {
	for tasks, speed := range map[int]float64{1: 2, 5: 2 * 0.9, 8: 2 * 0.8, 12: 2 * 0.8} {
		spec := simtest.Spec(1, 12, 1)
		spec.Speed, spec.LoadedClock, spec.LoadedCores = 2, 0.8, 8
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

func TestDelaysAddUpBeyondWhatOneStepHolds(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(1, 1, 1))
	var took sim.Time
	simtest.Start(m, 0, func(task *cpu.Task) {
		start := m.Now()
		for range 5 {
			task.Delay(100*ms, cpu.Computing)
		}
		task.Delay(sim.Second, cpu.Computing)
		task.Settle()
		took = m.Now() - start
	})
	simtest.Run(t, m, 10*sim.Second)
	simtest.Near(t, "the time", took, 1500*ms, 0.001)
}
