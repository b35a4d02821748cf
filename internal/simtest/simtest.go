// Package simtest has what tests of the model share: machines with round figures,
// and ways to compare a result with theory.
package simtest

import (
	"math"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Spec returns a machine with one cache to a socket. Its clock is steady, its
// scheduler costs nothing, and its lines go to each request in turn at full cost.
func Spec(sockets, coresPerSocket, threadsPerCore int) *settings.Machine {
	return &settings.Machine{
		Architecture: "x86-64",
		Sockets:      sockets, NUMANodes: sockets, Cores: sockets * coresPerSocket,
		CoresPerL3: coresPerSocket, ThreadsPerCore: threadsPerCore,
		Speed: 1, LoadedClock: 1, LoadedCores: 2048, SMTThroughput: []float64{1, 1.25},
		Coherence: settings.Coherence{
			LineSize: 64, L3Size: 32 * settings.MB, L3Latency: 20 * sim.Nanosecond,
			MemoryLocal: 90 * sim.Nanosecond, MemoryRemote: 150 * sim.Nanosecond, CopyOverlap: 10,
			TransferL3: 40 * sim.Nanosecond, TransferSocket: 70 * sim.Nanosecond, TransferRemote: 100 * sim.Nanosecond,
			Handoff: 1, Reread: 1, NearWindow: 1, Atomic: 5 * sim.Nanosecond,
		},
		Scheduler: settings.Scheduler{
			Tick: sim.Millisecond, SchedulerPeriod: 24 * sim.Millisecond,
			MinSlice: 3 * sim.Millisecond, WakeupGranularity: 4 * sim.Millisecond,
		},
	}
}

// NewMachine returns a machine that checks the Sync rule, and is closed when the test ends.
func NewMachine(t interface{ Cleanup(func()) }, spec *settings.Machine) *cpu.Machine {
	m := cpu.NewMachine(spec, 1)
	m.Checker = new(syncheck.Checker)
	t.Cleanup(m.Close)
	return m
}

// Start runs program on a new counted task, after a delay.
func Start(m *cpu.Machine, delay sim.Time, program func(t *cpu.Task)) *cpu.Task {
	task := m.NewTask("task")
	task.Counted = true
	task.Start(delay, func() { program(task) })
	return task
}

// Run runs m until a time, and fails the test on a fault or a livelock.
func Run(t interface{ Fatalf(string, ...any) }, m *cpu.Machine, end sim.Time) {
	const maxSteps = 20_000_000
	reached := false
	if err := sim.Catch(func() { reached = m.Run(end, maxSteps) }); err != nil || !reached {
		t.Fatalf("the simulation stopped at %v of %v: %v", m.Now(), end, err)
	}
}

// Near checks that got is within a share of want. NaN is near nothing.
func Near[T ~int | ~int64 | ~float64](t testing.TB, what string, got, want T, share float64) {
	t.Helper()
	if near := math.Abs(float64(got-want)) <= share*math.Abs(float64(want)); !near {
		t.Errorf("%s is %v, want %v within %g%%", what, got, want, 100*share)
	}
}

// RepairmanCycle returns the mean cycle of a client that thinks and then queues
// for one server with exponential service times, by mean value analysis.
func RepairmanCycle(clients int, think, service sim.Time) sim.Time {
	var present, cycle float64
	for n := 1; n <= clients; n++ {
		stay := float64(service) * (1 + present)
		cycle = float64(think) + stay
		present = float64(n) * stay / cycle
	}
	return sim.Time(cycle)
}
