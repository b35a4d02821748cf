package main

import (
	"os"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

const unfittedCurve = `clients = [1, 2]
fit = ["workload.cpu_per_transaction"]
machine.preset = "epyc-48"
workload.cpu_per_transaction = "100us"
[[measured]]
throughput = [1000, 2000]
`

func boundByCPU(p settings.Point) float64 {
	return float64(p.Clients) * float64(sim.Second) / float64(p.Workload.CPUPerTransaction+200*sim.Microsecond)
}

// refitted returns a curve's text after the task "scenarios".
func refitted(t *testing.T, p project, text string) (string, error) {
	t.Helper()
	const file = "scenarios/curves/made-up.toml"
	if err := p.write(file, text); err != nil {
		t.Fatal(err)
	}
	refitErr := p.run(t.Context(), []string{"scenarios", "--only", "made-up"})
	after, err := os.ReadFile(p.path(file))
	if err != nil {
		t.Fatal(err)
	}
	return string(after), refitErr
}

func TestACurveWithNoFittedPointKeepsItsCPUCost(t *testing.T) {
	if got, err := refitted(t, scratch(t, boundByCPU), unfittedCurve); err != nil || got != unfittedCurve {
		t.Errorf("got %v and\n%s", err, got)
	}
}

const fittedCurve = unfittedCurve + "fitted = [1]\n"

func TestARefitChangesOnlyTheCPUCost(t *testing.T) {
	got, err := refitted(t, scratch(t, boundByCPU), fittedCurve)
	if err != nil {
		t.Fatal(err)
	}
	s, err := scenarios.Parse("made-up", []byte(got), scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	cpu := float64(s.Points[0].Workload.CPUPerTransaction)
	simtest.Near(t, "the CPU cost in microseconds", cpu/float64(sim.Microsecond), 800, 0.01)
	if want := strings.Replace(fittedCurve, "100us", scenarios.Spell(cpuKey, cpu), 1); got != want {
		t.Errorf("the file reads\n%s\nwant\n%s", got, want)
	}
}

func TestAFailedRefitLeavesTheFile(t *testing.T) {
	for want, throughput := range map[string]func(settings.Point) float64{
		"no CPU cost gives": func(settings.Point) float64 { return 500 },
		"broken":            func(settings.Point) float64 { panic("broken") },
	} {
		if got, err := refitted(t, scratch(t, throughput), fittedCurve); err == nil || !strings.Contains(err.Error(), want) || got != fittedCurve {
			t.Errorf("want %q, got %v and\n%s", want, err, got)
		}
	}
}

func TestACurveKeepsTheConstantsThatItStates(t *testing.T) {
	p := scratch(t, func(p settings.Point) float64 {
		if p.Machine.Handoff != 0.123 {
			t.Errorf("handoff is %v", p.Machine.Handoff)
		}
		return boundByCPU(p)
	})
	if _, err := refitted(t, p, "machine.handoff = 0.123\n"+unfittedCurve); err != nil {
		t.Error(err)
	}
}
