package experiment

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// lawScenario has variants that share a warm state, and one that does not.
const lawScenario = `
title = "Laws"
clients = [2, 6]
machine.cores = 2
workload.scale = 1
postgres = { release = "9.5", shared_buffers = 200 }
run = { repeats = 2, min_transactions = 100, precision = 1, max_steps = 100_000 }
sweep."postgres.num_buffer_partitions" = [2, 16]

[[variant]]
name = "first"
postgres.clock_hand = "spinlock"

[[variant]]
name = "second"

[[variant]]
name = "third"
workload.preset = "tpcb-like"
`

const lawMeasured = `
[[measured]]
variant = "first"
where = { "postgres.num_buffer_partitions" = 2 }
throughput = [20000, 30000]
fitted = [2]
`

// simulate runs a scenario on a new simulator.
func simulate(t *testing.T, name, text string, jobs int, o scenarios.Overrides) *results.Results {
	t.Helper()
	s, err := scenarios.Parse(name, []byte(text), o)
	if err != nil {
		t.Fatal(err)
	}
	found, err := Runner{Model: NewModel(), Jobs: jobs}.RunAll(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	for _, position := range found.Failures() {
		t.Fatal(found.Points[position].Error)
	}
	return found
}

func TestFiguresDependOnSettingsAndSeedAlone(t *testing.T) {
	const text = lawScenario + lawMeasured
	whole := simulate(t, "laws.toml", text, 1, scenarios.Overrides{})
	differs := func(position int, p results.Point) string { return cmp.Diff(whole.Points[position].Figures, p.Figures) }
	alone := func(t *testing.T, position int, seed int64) results.Point {
		p := &whole.Points[position]
		o := scenarios.Overrides{Set: whole.Settings(p), Variants: []string{p.Variant}, Clients: []int{p.Clients}, Seed: &seed}
		return simulate(t, "laws.toml", text, 1, o).Points[0]
	}

	t.Run("not on jobs", func(t *testing.T) {
		one, err := json.MarshalIndent(whole, "", " ")
		four, _ := json.MarshalIndent(simulate(t, "laws.toml", text, 4, scenarios.Overrides{}), "", " ")
		if diff := cmp.Diff(string(one), string(four)); err != nil || diff != "" {
			t.Error(err, diff)
		}
	})
	t.Run("not on the other points", func(t *testing.T) {
		for _, position := range []int{8, 10} { // each took its warm state from an earlier point
			if diff := differs(position, alone(t, position, 1)); diff != "" {
				t.Errorf("point %d differs when it runs alone:\n%s", position, diff)
			}
		}
	})
	t.Run("not on names or measured figures", func(t *testing.T) {
		renamed := strings.NewReplacer("Laws", "Other", "first", "z", "second", "HEAD", "third", "a").Replace(lawScenario)
		for position, p := range simulate(t, "other.toml", renamed, 2, scenarios.Overrides{}).Points {
			if diff := differs(position, p); diff != "" {
				t.Errorf("point %d differs:\n%s", position, diff)
			}
		}
	})
	t.Run("but on the seed", func(t *testing.T) {
		if differs(8, alone(t, 8, 2)) == "" {
			t.Error("another seed gave the same figures")
		}
	})
}
