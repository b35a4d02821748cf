package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/scenarios"
)

// scratch is an empty checkout in which a formula stands for the simulator.
func scratch(t *testing.T, throughput func(settings.Point) float64) project {
	measure := func(_ context.Context, p settings.Point) (results.Figures, error) {
		v := throughput(p)
		return results.Figures{Throughput: v, CI95: [2]float64{v, v}, Repeats: []float64{v, v}, Converged: true}, nil
	}
	return project{t.TempDir(), experiment.Model{Measure: measure, Memory: func(settings.Point) settings.Bytes { return settings.MB }}, io.Discard, io.Discard}
}

func TestRedoingOneScenarioKeepsTheOthers(t *testing.T) {
	p := scratch(t, func(p settings.Point) float64 { return 10000 * float64(p.Clients) / 3 })
	measured := slices.DeleteFunc(must(bundledScenarios())(t), func(s *scenarios.Scenario) bool { return !isMeasured(s) })[:2]
	var simulated []*results.Results
	for _, s := range measured {
		if err := p.figures(t.Context(), []string{s.Name}); err != nil {
			t.Fatal(err)
		}
		simulated = append(simulated, must(experiment.Runner{Model: p.model}.RunAll(t.Context(), s))(t))
	}
	if got, want := must(os.ReadFile(p.path(scorecardFile)))(t), must(scorecardPage(report.Score(simulated)))(t); !slices.Equal(got, want) {
		t.Errorf("the scorecard from the record is\n%s\nand that from the simulation\n%s", got, want)
	}
	if size := must(os.Stat(p.path(figuresFolder + "scorecard.png")))(t).Size(); size > 80_000 {
		t.Errorf("the plot has %d bytes, too many to commit", size)
	}
}

func TestEveryPointOfTheStudyLoads(t *testing.T) {
	must(newPlan(must(parseStudy(studyText))(t)))(t)
}

func TestMovingAGroup(t *testing.T) {
	p := bundled.Point(t, 1, "machine.atomic=10ns", "machine.pause=0ns", "machine.speed=1.5", "machine.smt_throughput=[1,1.5]")
	g := group{Keys: []string{"machine.atomic", "machine.pause", smtKey}, Inverse: []string{"machine.speed"}}
	want := []string{"machine.atomic=12ns", smtKey + "=[1.0000,1.6000]", "machine.speed=1.25"}
	if got := must(g.moved(p, 1.2))(t); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := (group{Held: []string{cpuKey}}).moved(p, 1.2); err == nil {
		t.Error("a key left at auto counts as held")
	}
}

func TestSeedsAndMovesThatFlipAConclusionAreShown(t *testing.T) {
	p := scratch(t, func(p settings.Point) float64 {
		if p.Clients == 1 {
			return 100
		}
		return 110*p.Machine.Speed - 4*float64(p.Run.Seed-1)
	})
	if err := p.write("s.toml", []byte("[machine]\nspeed = 1.0\n[[variant]]\nname = 'a'")); err != nil {
		t.Fatal(err)
	}
	work := must(newPlan(must(parseStudy(fmt.Sprintf(`
		move = 0.2
		seeds = [1, 2, 3, 4, 5]
		group.speed.keys = ["machine.speed"]
		group.atomics.keys = ["machine.atomic"]
		[[conclusion]]
		name = "scales"
		claim = "gain"
		scenario = %q
		from = { variant = "a", clients = 1 }
		to = { variant = "a", clients = 2 }
		groups = ["speed", "atomics"]`, p.path("s.toml"))))(t)))(t)
	if err := p.simulate(t.Context(), work.trials); err != nil {
		t.Fatal(err)
	}
	sections := work.sections()
	got := fmt.Sprintf("%q", slices.Concat(sections[0].Table.Rows, sections[1].Table.Rows))
	want := `[["scales" "gain" "+10.0%" "-6.0% to +10.0%" "holds on 3 of 5" "speed"] ["speed" "flips: -12.0%" "+32.0%"] ["atomics" "+10.0%" "+10.0%"]]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestConstantsAreFoundByTheirComments(t *testing.T) {
	inTOML := must(presetConstants("m.toml", `
a = "1ns"  # a manual
b = "2ns"  # the same
c = 0.5    # fitted to a curve
d = [1, 2] # the same
e = 3      # estimate: a guess
f = 4      # other-8's
`))(t)
	inGo := must(goConstants("m.go", `package m
// The layout, and estimates of the work.
const (
	size = 40
	searchWork = 15 * sim.Nanosecond / 10
)
// It was measured.
const readWork = 3 * sim.Microsecond
const bare, count = sim.Millisecond, 7
// overlap is how many misses overlap. It is an estimate.
const overlap = 16
var layouts = map[kind]layout{dense: {4, 2 * sim.Nanosecond}}
`))(t)
	var got []string
	for _, c := range slices.Concat(inTOML, inGo) {
		got = append(got, fmt.Sprintf("%s = %s, %s: %s", c.name, c.value, c.origin, c.note))
	}
	want := []string{
		"c = 0.5, fitted: fitted to a curve",
		"d = [1, 2], fitted: fitted to a curve",
		"e = 3, estimated: a guess",
		"f = 4, estimated: other-8's",
		"searchWork = 1.5ns, estimated: The layout, and estimates of the work.",
		"bare = 1ms, estimated: ",
		"overlap = 16, estimated: how many misses overlap.",
		"layouts, dense = 2ns, estimated: ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
