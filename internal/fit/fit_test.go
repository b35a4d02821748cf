package fit

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// formula has private work, and a cost for each further client. The scale adds
// to the private work, so no fit can tell those two apart.
func formula(_ context.Context, p settings.Point) (results.Figures, error) {
	seconds := p.Workload.CPUPerTransaction.Seconds() + 1e-8*float64(p.Workload.Scale) + 10*p.Machine.WakeCall.Seconds()*float64(p.Clients-1)
	tps := float64(p.Clients) / seconds
	return results.Figures{Throughput: tps, CI95: [2]float64{tps * 0.995, tps * 1.005}}, nil
}

func problem(t *testing.T, fit, start, measured string) (*Problem, error) {
	t.Helper()
	s, err := scenarios.Parse("fit.toml", []byte(`clients = [1, 11]
		fit = [`+fit+`]
		machine.wake_call = "1us"
		workload = { scale = 1000, cpu_per_transaction = "`+start+`" }
		[[variant]]
		name = "HEAD"
		[[variant]]
		name = "patch"
		[[measured]]
		variant = "patch"
		throughput = [5, 5]
		fitted = [1, 11]
		[[measured]]
		variant = "HEAD"
		`+measured), scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return NewProblem(s)
}

const (
	cpu = `"workload.cpu_per_transaction"`
	// What 40us and a wake_call of 0.5us give.
	onePoint  = "throughput = [20000, 110000]\nfitted = [1]"
	twoPoints = "throughput = [20000, 110000]\nfitted = [1, 11]"
)

func solve(t *testing.T, fit, start, measured string) *Outcome {
	t.Helper()
	p, err := problem(t, fit, start, measured)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := p.Solve(t.Context(), experiment.Runner{Model: experiment.Model{Measure: formula}}.Run)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestAFewSimulationsFindTheValues(t *testing.T) {
	for _, c := range []struct {
		fit, start, measured string
		simulations          int
	}{
		{cpu, "auto", onePoint, 2},
		{cpu, "60us", onePoint, 5},
		{cpu, "1us", onePoint, 8},
		{cpu, "10ms", onePoint, 8},
		{cpu + `, "machine.wake_call"`, "100us", twoPoints, 9},
	} {
		outcome := solve(t, c.fit, c.start, c.measured)
		got := outcome.Scenario.Points[0].Workload.CPUPerTransaction.Seconds()
		if math.Abs(got/40e-6-1) > 0.005 || outcome.Simulations > c.simulations || len(outcome.Warnings) > 0 {
			t.Errorf("from %s: %v in %d simulations, warnings %q", c.start, outcome.Values, outcome.Simulations, outcome.Warnings)
		}
	}
}

func TestDoubtfulFitsCarryWarnings(t *testing.T) {
	for _, c := range [][3]string{
		{cpu, "throughput = [20000, 110000]", "add fitted = [1]"},
		{cpu, "throughput = [1e6, 1e6]\nfitted = [1]", "ended at the edge of its range"},
		{cpu, twoPoints, "the fit is poor"},
		{`"machine.wake_call"`, onePoint, "machine.wake_call: it makes no difference"},
		{cpu + `, "workload.scale"`, twoPoints, "workload.scale: other fitted values have the same effect"},
	} {
		if warnings := solve(t, c[0], "60us", c[1]).Warnings; !strings.Contains(strings.Join(warnings, "\n"), c[2]) {
			t.Errorf("want %q among %q", c[2], warnings)
		}
	}
}

func TestNoMoreValuesThanBaselinePoints(t *testing.T) {
	if _, err := problem(t, cpu+`, "machine.wake_call"`, "60us", onePoint); err == nil || !strings.Contains(err.Error(), "1 point cannot determine 2 values") {
		t.Errorf("got %v", err)
	}
}
