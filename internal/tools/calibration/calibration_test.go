package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
)

// scratch is a copy of the checkout's scenarios, in which a formula stands for the simulator.
func scratch(t *testing.T, throughput func(settings.Point) float64) project {
	root := t.TempDir()
	if err := os.CopyFS(filepath.Join(root, "scenarios"), os.DirFS("../../../scenarios")); err != nil {
		t.Fatal(err)
	}
	measure := func(_ context.Context, p settings.Point) (results.Figures, error) {
		v := throughput(p)
		return results.Figures{Throughput: v, CI95: [2]float64{v, v}, Repeats: []float64{v, v}, Converged: true}, nil
	}
	memory := func(settings.Point) settings.Bytes { return settings.MB }
	return project{root: root, model: experiment.Model{Measure: measure, Memory: memory}, stdout: io.Discard, only: regexp.MustCompile("")}
}

func spaceOf(t *testing.T, p project) *space {
	t.Helper()
	s, err := p.space()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTheFitFindsAConstantAndWritesItToItsPreset(t *testing.T) {
	const curve = `clients = [1, 2, 3]
machine.preset = "epyc-48"
[[measured]]
throughput = [1000, 1000, 1000]
calibration = true`
	p := scratch(t, func(p settings.Point) float64 { return 1000 * p.Machine.Handoff / 0.3 })
	if err := p.write("scenarios/curves/made-up.toml", curve); err != nil {
		t.Fatal(err)
	}
	if err := p.run(t.Context(), strings.Fields("fit --only made-up --rounds 4 --radius 0.3")); err != nil {
		t.Fatal(err)
	}
	simtest.Near(t, "handoff", spaceOf(t, p).presets["machines/epyc-96"].Machine["handoff"].(float64), 0.3, 0.03)
}

func TestConstantsThatWinOnlyShortRunsAreNotKept(t *testing.T) {
	const curve = `clients = [1, 2, 3]
machine.preset = "epyc-48"
run.min_transactions = 77_777
[[measured]]
throughput = [1000, 1000, 1000]
calibration = true`
	handoff := func(p project) float64 { return spaceOf(t, p).presets["machines/epyc-96"].Machine["handoff"].(float64) }
	before := handoff(project{root: "../../.."})
	p := scratch(t, func(p settings.Point) float64 {
		if p.Run.MinTransactions == 77_777 {
			return 1000 * p.Machine.Handoff / before
		}
		return 1000 * p.Machine.Handoff / 0.3
	})
	if err := p.write("scenarios/curves/made-up.toml", curve); err != nil {
		t.Fatal(err)
	}
	if err := p.run(t.Context(), strings.Fields("fit --only made-up --radius 0.3")); err != nil {
		t.Fatal(err)
	}
	simtest.Near(t, "handoff", handoff(p), before, 0)
}

func TestAMachineTakesOnlyTheConstantsThatItInherits(t *testing.T) {
	s := spaceOf(t, project{root: "../../.."})
	machine, err := machineWith("skylake-48", nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, i := range s.reaching(machine) {
		names = append(names, s.constants[i].String())
	}
	for name, want := range map[string]bool{
		"skylake-48 handoff": true, "skylake-224 handoff": false, "x86-16 handoff": false, "x86-16 idle_exit": true, "4.15 read_call": true, "3.10 read_call": false,
	} {
		if slices.Contains(names, name) != want {
			t.Errorf("is %s among %q? want %v", name, names, want)
		}
	}
}

func TestAMachineThatIsLeftOutHasNoSay(t *testing.T) {
	wants := func(place float64) *evidence {
		return &evidence{constants: []int{0}, planes: slices.Repeat([]plane{{centre: []float64{place, 0}, slopes: []float64{1}}}, 50)}
	}
	kept, leftOut := wants(0.7), wants(0.8)
	leftOut.constants = []int{0, 1}
	leftOut.planes = slices.Repeat([]plane{{centre: []float64{0.8, 0.9}, slopes: []float64{1, 1}}}, 50)
	places, err := problem{[]*evidence{kept, leftOut}, []float64{1, 0}, []float64{0.8, 0.9}, []float64{0.5, 0.5}, 0.3}.solve()
	if err != nil {
		t.Fatal(err)
	}
	simtest.Near(t, "the shared constant", places[0], 0.7, 0.01)
	simtest.Near(t, "its own constant", places[1], 0.5, 0)
}

func TestNoPatchOfAMailIsInTheCalibration(t *testing.T) {
	curves, err := project{root: "../../..", only: regexp.MustCompile("")}.curves(inCalibration)
	if err != nil || len(curves) == 0 {
		t.Fatal(len(curves), err)
	}
	for _, c := range curves {
		for _, i := range c.targets {
			if variant := c.scenario.Points[i].Variant; filepath.Base(filepath.Dir(c.file)) == "mails" && variant != c.scenario.Variants[0].Name {
				t.Errorf("%s: %s is", c.name, variant)
			}
		}
	}
}
