package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestLockCurvesSimulatesTheMachineAsSet(t *testing.T) {
	got := invokeLine(t, "lockcurves nehalem-8 --set machine.atomic=100ns --format json")
	var points []curvePoint
	if err := json.Unmarshal([]byte(got.stdout), &points); err != nil {
		t.Fatal(err, got.stderr)
	}
	if p := points[0]; p.Threads != 1 || p.Simulated != 100 || !p.Miss || points[len(points)-1].Machine != "nehalem-8" {
		t.Errorf("got %+v", points)
	}
	stdout := invokeLine(t, "lockcurves nehalem-8 --set machine.atomic=100ns").stdout
	if strings.Count(stdout, "MISS") != len(points) || !strings.Contains(stdout, "0 of 5 fitted points") {
		t.Errorf("the table does not show every point as a miss:\n%s", stdout)
	}
}

func TestLockCurvesRefusesBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"x86-16":                          "choose from nehalem-8",
		"--set machine.handof=1":          "did you mean handoff",
		"--set machine.handoff=[0.1,0.2]": "cannot sweep",
	} {
		expectRefusal(t, "lockcurves "+args, want)
	}
}
