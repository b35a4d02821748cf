package simulation_test

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/internal/tools/soak"
	"github.com/bufsim/bufsim/scenarios"
)

var draws = flag.Int64("draws", 30, "random scenarios for each law")

// eachScenario calls a law with the soak's random scenarios, and a function that changes their keys.
func eachScenario(t *testing.T, law func(seed int64, p settings.Point, with func(set ...string) (*scenarios.Scenario, error))) {
	t.Parallel()
	for seed := range *draws {
		s, text, err := soak.Random(seed)
		if err != nil {
			t.Fatal(err)
		}
		law(seed, s.Points[0].Point, func(set ...string) (*scenarios.Scenario, error) {
			return scenarios.Parse("law.toml", []byte(text), scenarios.Overrides{Set: set})
		})
	}
}

func difference(a, b results.Figures) string {
	if a.Throughput != b.Throughput || a.Steps != b.Steps {
		return cmp.Diff([2]any{a.Throughput, a.Steps}, [2]any{b.Throughput, b.Steps})
	}
	// Usage counts mean nothing under most policies, and show in the other figures where they do.
	return cmp.Diff(a.Relations, b.Relations, cmpopts.IgnoreFields(results.Relation{}, "UsageCounts"))
}

func TestASharedWarmStateEqualsThePointsOwn(t *testing.T) {
	eachScenario(t, func(seed int64, p settings.Point, with func(...string) (*scenarios.Scenario, error)) {
		if s, err := with("run.start=steady"); err == nil && seed%4 == 0 { // the soak seldom draws that
			p = s.Points[0].Point
		}
		// A point on a slower machine goes first, so that it makes whatever is shared.
		shared, other := new(simulation.Simulator), *p.Setup
		other.Machine.Speed, other.Machine.TransferL3, other.Machine.WakeLatency = p.Machine.Speed/2, 2*p.Machine.TransferL3, 2*p.Machine.WakeLatency
		_, _ = shared.Measure(t.Context(), settings.Point{Setup: &other, Clients: p.Clients})
		got, err := shared.Measure(t.Context(), p)
		want, ownErr := simulation.MeasureUnshared(t.Context(), p)
		if d := difference(want, got); d != "" || err != nil || ownErr != nil {
			t.Errorf("bufsim soak --seed %d: %v, %v\n%s", seed, err, ownErr, d)
		}
	})
}

// otherValues are tried for a key until the scenario reader takes one.
func otherValues(key string) []string {
	values := strings.Fields("true false 2 32 20ms 7us 64MB")
	for _, table := range []reflect.Type{reflect.TypeFor[settings.Postgres](), reflect.TypeFor[settings.Machine]()} {
		for _, field := range reflect.VisibleFields(table) {
			if strings.HasSuffix(key, "."+field.Tag.Get("key")) {
				values = append(values, strings.Split(field.Tag.Get("choices"), "|")...)
			}
		}
	}
	return values
}

func TestASettingSaidToHaveNoEffectHasNone(t *testing.T) {
	tried := map[string]int{}
	eachScenario(t, func(seed int64, p settings.Point, with func(...string) (*scenarios.Scenario, error)) {
		simulator := new(simulation.Simulator)
		want, err := simulator.Measure(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		for _, problem := range p.Check(func(string) bool { return true }) {
			if !strings.Contains(problem.Message, "has no effect") || int64(tried[problem.Message]) > *draws/10 {
				continue
			}
			for _, value := range otherValues(problem.Keys[0]) {
				s, err := with(problem.Keys[0] + "=" + value)
				if err != nil || reflect.DeepEqual(s.Points[0].Setup, p.Setup) ||
					!slices.ContainsFunc(s.Warnings, func(w string) bool { return strings.HasSuffix(w, problem.Message) }) {
					continue
				}
				tried[problem.Message]++
				got, err := simulator.Measure(t.Context(), s.Points[0].Point)
				if d := difference(want, got); d != "" || err != nil {
					t.Errorf("bufsim soak --seed %d: %s, but with %s: %v\n%s", seed, problem.Message, value, err, d)
				}
				break
			}
		}
	})
	if len(tried) < 20 {
		t.Errorf("only %d such settings were tried", len(tried))
	}
}
