package main

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

var checkout = project{"../../..", experiment.NewModel(), io.Discard, io.Discard}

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
			must(rec.recall(t.Context(), s))(t) // which checks that the record has the same points in the same order
			committed := rec[name]
			for _, label := range labels {
				i := indexOf(committed, label)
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

func TestTheRecordHasEveryDocumentedPoint(t *testing.T) {
	rec := committedRecord(t)
	for _, s := range must(allScenarios())(t) {
		if _, err := rec.recall(t.Context(), s); err != nil && isDocumented(s, rec) {
			t.Error(err)
		}
	}
}

func TestExcerptsAreCurrent(t *testing.T) {
	rec, all := committedRecord(t), must(allScenarios())(t)
	for _, e := range excerpts {
		t.Run(path.Base(e.page), func(t *testing.T) {
			page := must(checkout.pageWith(t.Context(), e, all, rec))(t)
			checkCurrent(t, e.page, page, "figures "+strings.Join(e.scenarios(), " "))
		})
	}
}

func TestScorecardIsCurrent(t *testing.T) {
	rec, all := committedRecord(t), must(allScenarios())(t)
	for _, c := range scorecards {
		card := must(rec.score(t.Context(), c.covers(all)))(t)
		checkCurrent(t, c.file(), must(c.page(card))(t), "figures")
	}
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
