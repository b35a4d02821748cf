package benchmarks

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/scenarios"
)

// run is what simulating one point took.
type run struct {
	results.Figures
	cpu time.Duration // with the warm-up
	// Of the last repeat: the heap when it ended, and what its timed part cost.
	heap, allocations uint64
	timedCPU          time.Duration
}

func simulate(b *testing.B, scenario string, clients int, set ...string) (r run) {
	o := scenarios.Overrides{Clients: []int{clients}, Set: set}
	s, err := scenarios.Load(scenario, o)
	if err != nil {
		s, err = scenarios.Parse("benchmark.toml", []byte(scenario), o)
	}
	if err != nil {
		b.Fatal(err)
	}
	var memory runtime.MemStats
	start := cpuTime(syscall.RUSAGE_SELF)
	r.Figures, err = new(simulation.Simulator).Observe(b.Context(), s.Points[0].Point, simulation.Observer{
		Measuring: func(*simulation.World) {
			runtime.ReadMemStats(&memory)
			r.allocations, r.timedCPU = memory.Mallocs, cpuTime(syscall.RUSAGE_SELF)
		},
		Done: func(*simulation.World) {
			r.timedCPU = cpuTime(syscall.RUSAGE_SELF) - r.timedCPU
			runtime.GC()
			runtime.ReadMemStats(&memory)
			r.allocations, r.heap = memory.Mallocs-r.allocations, memory.HeapAlloc
		},
	})
	if err != nil {
		b.Fatal(err)
	}
	r.cpu = cpuTime(syscall.RUSAGE_SELF) - start
	return r
}

const (
	onPower8 = "[machine]\npreset = 'power8-24'\n[postgres]\nshared_buffers = '2GB'\n[workload]\nscale = 100"
	once     = "run.repeats=1"
	anyNoise = "run.precision=1"
)

// BenchmarkAgainstPostgreSQL compares transactions for each second of CPU, simulated at 128 clients and real.
func BenchmarkAgainstPostgreSQL(b *testing.B) {
	const selects, writes, tpcb = "run.min_transactions=3000000", "run.min_transactions=400000", "workload.preset=tpcb-like"
	for _, c := range []struct {
		name, scenario, script string
		set                    []string
	}{
		{"select-only-14", onPower8, "select-only", []string{selects, "postgres.release=14"}},
		{"select-only-18", onPower8, "select-only", []string{selects, "postgres.release=18"}},
		{"select-only-2014", "lockless-clock-2014", "select-only", []string{"run.min_transactions=2000000", "workload.scale=1000"}},
		{"tpcb-like-14", onPower8, "tpcb-like", []string{writes, tpcb, "postgres.release=14"}},
		{"tpcb-like-18", onPower8, "tpcb-like", []string{writes, tpcb, "postgres.release=18"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			// A shared host's speed drifts, so the real server runs both before and after.
			before := realRate(b, c.script)
			r := simulate(b, c.scenario, 128, append(c.set, once, anyNoise)...)
			simulated, real := float64(r.Transactions)/r.cpu.Seconds(), (before+realRate(b, c.script))/2
			b.ReportMetric(simulated, "simulated/s")
			b.ReportMetric(real, "real/s")
			b.ReportMetric(simulated/real, "ratio")
			b.ReportMetric(float64(r.Steps)/float64(r.Transactions), "steps/txn")
			b.ReportMetric(float64(r.allocations)/float64(r.Steps), "allocs/step")
		})
	}
}

// BenchmarkTenTimesTheClients compares the cost of a transaction at 2,560 clients with that at 256.
func BenchmarkTenTimesTheClients(b *testing.B) {
	cost := func(clients int) float64 {
		r := simulate(b, onPower8, clients, once, anyNoise, "postgres.release=14", "run.min_transactions=300000")
		return r.timedCPU.Seconds() / float64(r.Transactions)
	}
	b.ReportMetric(cost(2560)/cost(256), "ratio")
}

// BenchmarkTenTimesThePool compares a pool and data with ten times as much. A
// warm-up has no steps, so the run's whole CPU time stands for its work.
func BenchmarkTenTimesThePool(b *testing.B) {
	small := simulate(b, onPower8, 16, once, "postgres.shared_buffers=100000", "workload.scale=100")
	large := simulate(b, onPower8, 16, once, "postgres.shared_buffers=1000000", "workload.scale=1000")
	b.ReportMetric(float64(large.Steps)/float64(small.Steps), "steps-ratio")
	b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "cpu-ratio")
	b.ReportMetric(float64(large.heap)/float64(small.heap), "memory-ratio")
	// The heap holds the model and one saved warm state.
	b.ReportMetric(float64(large.heap-small.heap)/900_000/2, "B/buffer")
}
