package benchmarks

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/search"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// cost is what some simulations took. Steps are those measured, so they leave out warm-ups and lead-ins.
type cost struct {
	cpu   time.Duration
	steps int64
}

// costOf gives work a simulator that has no warm states yet.
func costOf(b *testing.B, work func(experiment.Runner) error) (c cost) {
	model := experiment.NewModel()
	measure := model.Measure
	model.Measure = func(ctx context.Context, p settings.Point) (results.Figures, error) {
		figures, err := measure(ctx, p)
		c.steps += figures.Steps
		return figures, err
	}
	runtime.GC()
	start := cpuTime(syscall.RUSAGE_SELF)
	if err := work(experiment.Runner{Model: model, Jobs: 1}); err != nil {
		b.Fatal(err)
	}
	c.cpu = cpuTime(syscall.RUSAGE_SELF) - start
	return c
}

// BenchmarkSearch compares a search of each sweep in testdata with a run of its whole grid.
func BenchmarkSearch(b *testing.B) {
	files, _ := filepath.Glob("testdata/*.toml") // only a faulty pattern fails
	for _, file := range files {
		b.Run(strings.TrimSuffix(filepath.Base(file), ".toml"), func(b *testing.B) { compareSearch(b, file) })
	}
}

func compareSearch(b *testing.B, file string) {
	scenario, err := scenarios.Load(file, scenarios.Overrides{})
	if err != nil {
		b.Fatal(err)
	}
	s, err := search.New(scenario, search.Goal{Within: search.DefaultWithin})
	if err != nil {
		b.Fatal(err)
	}
	var found *results.Search
	var grid *results.Results
	searching := costOf(b, func(r experiment.Runner) (err error) {
		found, err = s.Run(b.Context(), r)
		return err
	})
	running := costOf(b, func(r experiment.Runner) (err error) {
		grid, err = r.RunAll(b.Context(), scenario)
		return err
	})

	best := 0.0
	for _, p := range grid.Points {
		if p.Failed() {
			continue
		}
		if best = max(best, p.Throughput); grid.Label(&p) == grid.Label(&found.Best.Point) && p.Throughput != found.Best.Throughput {
			b.Errorf("the search has %v for its best, and the run %v", found.Best.Throughput, p.Throughput)
		}
	}
	// The smallest pool that the whole grid has within 2% of its best, and that which the search names.
	var smallest, named settings.Pages
	for i, p := range grid.Points {
		pool := scenario.Points[i].Postgres.SharedBuffers
		if !p.Failed() && p.Throughput >= (1-search.DefaultWithin)*best && (smallest == 0 || pool < smallest) {
			smallest = pool
		}
		if grid.Label(&p) == grid.Label(&found.Cheapest.Point) {
			named = pool
		}
	}
	b.ReportMetric(100*(1-found.Best.Throughput/best), "%-below-best")
	b.ReportMetric(float64(named)/float64(smallest), "pool-ratio")
	b.ReportMetric(100*searching.cpu.Seconds()/running.cpu.Seconds(), "%-of-cpu")
	b.ReportMetric(100*float64(searching.steps)/float64(running.steps), "%-of-steps")
	b.ReportMetric(running.cpu.Seconds(), "grid-cpu-s")
	b.ReportMetric(float64(found.Counts.Simulated), "simulated")
	b.ReportMetric(float64(found.Counts.InFull), "in-full")
}
