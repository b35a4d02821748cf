package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func lockCurves(t *testing.T, args string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = bufsim(t.Context(), &environment{stdout: &out, stderr: &errs}, strings.Fields("lockcurves "+args))
	return status, out.String(), errs.String()
}

func TestLockCurvesSimulatesTheMachineAsSet(t *testing.T) {
	_, stdout, stderr := lockCurves(t, "nehalem-8 --set machine.atomic=100ns --format json")
	var points []curvePoint
	if err := json.Unmarshal([]byte(stdout), &points); err != nil {
		t.Fatal(err, stderr)
	}
	if p := points[0]; p.Threads != 1 || p.Simulated != 100 || !p.Miss || points[len(points)-1].Machine != "nehalem-8" {
		t.Errorf("got %+v", points)
	}
	_, stdout, _ = lockCurves(t, "nehalem-8 --set machine.atomic=100ns")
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
		if status, stdout, stderr := lockCurves(t, args); status != exitBadInput || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit status %d and %q, want %q", args, status, stderr, want)
		}
	}
}
