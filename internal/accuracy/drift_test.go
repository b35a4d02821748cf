package main

import (
	"io"
	"os"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

var checkout = project{"../..", experiment.NewModel(), io.Discard, io.Discard}

// must returns a call's value, and fails the test with its error.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func committedRecord(t *testing.T) record {
	t.Helper()
	return must(checkout.readRecord())(t)
}

func TestNoDrift(t *testing.T) {
	rec := committedRecord(t)
	var quick map[string][]string
	if err := toml.Unmarshal(must(os.ReadFile("testdata/quick.toml"))(t), &quick); err != nil {
		t.Fatal(err)
	}
	for name, labels := range quick {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := must(scenarios.Load(name, scenarios.Overrides{}))(t)
			committed := recordedPoints(must(rec.recall(t.Context(), s))(t))
			for _, label := range labels {
				i := slices.IndexFunc(committed, func(p recordedPoint) bool { return p.label == label })
				if i < 0 {
					t.Fatalf("testdata/quick.toml names %q, which is not a point of the scenario", label)
				}
				now := must(experiment.Runner{Model: checkout.model}.Run(t.Context(), s, []int{i}))(t)
				if now.Points[0].Failed() {
					t.Fatalf("%s: %s", label, now.Points[0].Error)
				}
				if got, want := recordedPoints(now)[0].cells(), committed[i].cells(); !slices.Equal(got, want) {
					t.Errorf("the results have drifted from %s:\n      now %q\ncommitted %q\nif that is intended, run: %s figures", recordFile, got, want, command)
				}
			}
		})
	}
}

func TestScorecardIsCurrent(t *testing.T) {
	rec, bundled := committedRecord(t), must(bundledScenarios())(t)
	for _, s := range bundled {
		if isMeasured(s) || rec[s.Name] != nil {
			if _, err := rec.recall(t.Context(), s); err != nil {
				t.Error(err)
			}
		}
	}
	card := must(rec.score(t.Context(), bundled))(t)
	checkCurrent(t, scorecardFile, must(scorecardPage(card))(t), "figures")
}

func TestConstantsAreCurrent(t *testing.T) {
	checkCurrent(t, constantsFile, must(constantsPage(os.DirFS(checkout.root)))(t), "constants")
}

func checkCurrent(t *testing.T, file string, want []byte, task string) {
	t.Helper()
	if got, err := os.ReadFile(checkout.path(file)); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s is out of date; run: %s %s", file, command, task)
	}
}
