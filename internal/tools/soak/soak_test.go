package soak

import (
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/scenarios"
)

func TestRandomScenariosKeepEveryInvariant(t *testing.T) {
	failures, err := Run(t.Context(), 1, 120, runtime.GOMAXPROCS(0), func() {})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range failures {
		t.Errorf("bufsim soak --seed %d --count 1\n%s\n%s", f.Seed, f.Error, f.Scenario)
	}
}

func TestScenariosThatOnceFailed(t *testing.T) {
	files := must(filepath.Glob("testdata/*.toml"))(t)
	if len(files) == 0 {
		t.Fatal("testdata has no scenario")
	}
	for _, file := range files {
		s := must(scenarios.Load(file, scenarios.Overrides{}))(t)
		if _, err := Measure(t.Context(), s.Points[0].Point); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

// TestBreachesAreCaught runs only on request, so it could otherwise fall behind the source unnoticed.
func TestEveryBreachStillFindsItsText(t *testing.T) { brokenSources(t) }

func TestARandomScenarioRepeats(t *testing.T) {
	for seed := range int64(10) {
		var figures [2]any
		for i := range figures {
			s, _, err := Random(seed)
			if err == nil {
				figures[i], err = Measure(t.Context(), s.Points[0].Point)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(figures[0], figures[1]) {
			t.Errorf("seed %d gave other figures the second time", seed)
		}
	}
}

// A scenario that is refused is drawn again, which could hide a whole kind of them.
func TestEveryReleaseAndPolicyIsDrawn(t *testing.T) {
	drawn := map[any]bool{"optimal": true} // it is for replay only
	for seed := range int64(300) {
		s, _, err := Random(seed)
		if err != nil {
			t.Fatal(err)
		}
		p := s.Points[0]
		drawn[p.Postgres.Release], drawn[p.Postgres.Policy], drawn[string(p.Postgres.Freelist)] = true, true, true
		drawn["evicting page cache"] = drawn["evicting page cache"] || p.PageCache(p.Clients) < p.Workload.DataPages().Bytes()
	}
	for _, name := range slices.Concat(bundled()["release"], bundled()["policy"], []any{"bgwriter", "reclaimer", "evicting page cache"}) {
		if !drawn[name] {
			t.Errorf("no scenario has %s", name)
		}
	}
}
