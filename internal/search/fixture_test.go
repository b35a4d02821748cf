package search

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

// place has the rank of a point's value on each of the axes that sweepOf makes, from 0.
type place [4]int

// sweepOf sweeps the pool over so many megabytes, and further keys from 1 up to further sizes.
func sweepOf(sizes ...int) (set []string) {
	for i, size := range sizes {
		key := []string{"shared_buffers", "bgwriter_lru_maxpages", "bm_max_usage_count", "clock_sweep_batch"}[i]
		var values []string
		for value := range size {
			values = append(values, fmt.Sprint(value+1)+[]string{"MB", "", "", ""}[i])
		}
		set = append(set, "postgres."+key+"=["+strings.Join(values, ",")+"]")
	}
	return set
}

func placeOf(p settings.Point) place {
	c := &p.Postgres
	return place{int(c.SharedBuffers.Bytes()/settings.MB) - 1, c.BgWriterMaxPages - 1, c.MaxUsageCount - 1, c.ClockSweepBatch - 1}
}

func load(t *testing.T, text string, set ...string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("test.toml", []byte(text), scenarios.Overrides{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const oneCount = "clients = 8\n"

func isShort(p settings.Point) bool { return p.Run.MinTransactions < 20_000 }

// figuresOf gives a run the throughput of a surface. noise is a full run's standard deviation, as a share; a short run has three times that.
func figuresOf(p settings.Point, throughput, noise float64, seed int) results.Figures {
	if isShort(p) {
		noise *= 3
	}
	random, bell := sim.Seed(seed).Derive(fmt.Sprint(placeOf(p), p.Clients, isShort(p)), 0).Stream(), -6.0
	for range 12 {
		bell += float64(random.Below(1000)) / 1000
	}
	throughput *= 1 + float64(noise*bell)
	half := 2 * noise * throughput
	return results.Figures{Throughput: throughput, CI95: [2]float64{throughput - half, throughput + half}, Converged: true}
}

type measure func(p settings.Point) (results.Figures, error)

func noiseless(surface func(at place) float64) measure {
	return func(p settings.Point) (results.Figures, error) { return figuresOf(p, surface(placeOf(p)), 0, 0), nil }
}

// searchWith searches a scenario on a stand-in for the simulator, and requires that no run is made twice.
func searchWith(t *testing.T, scenario *scenarios.Scenario, goal Goal, m measure) *results.Search {
	t.Helper()
	var made sync.Map
	model := experiment.Model{
		Measure: func(_ context.Context, p settings.Point) (results.Figures, error) {
			if _, again := made.LoadOrStore(fmt.Sprint(p.Postgres, p.Clients, isShort(p)), true); again || p.Impossible != "" {
				t.Errorf("%v is simulated again, or is impossible: %s", placeOf(p), p.Impossible)
			}
			return m(p)
		},
		Memory: func(settings.Point) settings.Bytes { return settings.MB },
	}
	s, err := New(scenario, goal)
	if err != nil {
		t.Fatal(err)
	}
	found, err := s.Run(t.Context(), experiment.Runner{Model: model, Jobs: 2})
	if err != nil {
		t.Fatal(err)
	}
	for _, answer := range []*results.Tried{found.Best, found.Cheapest, found.Closest} {
		if answer != nil && answer.Run != results.FullRun {
			t.Errorf("the answer at %v is from a short run", answer.Where)
		}
	}
	return found
}

var usual = Goal{Within: DefaultWithin}

// expectAt requires a point to have these values, in the order of the sweep.
func expectAt(t *testing.T, found *results.Search, p *results.Tried, want string) {
	t.Helper()
	if p == nil {
		t.Fatalf("there is no point, want that at %s", want)
	}
	var values []string
	for _, axis := range found.Grid.Sweep {
		values = append(values, results.Spell(p.Where[axis.Key]))
	}
	if got := strings.Join(values, " "); got != want {
		t.Errorf("the %s point is at %s, want %s", p.Standing, got, want)
	}
}
