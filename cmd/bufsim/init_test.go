package main

import (
	"os"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/scenarios"
)

func TestInitTakesVariantsAndFilesWithEqualsSigns(t *testing.T) {
	t.Chdir(t.TempDir())
	const log = "transaction type: <builtin: select only>\nscaling factor: 3\nquery mode: simple\n" +
		"number of clients: 4\ntps = 1000.0 (without initial connection time)\n"
	if err := os.WriteFile("c=4.log", []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	args := []string{"init", "--pgbench", "pool=8GB=c=4.log", "--pgbench", "c=4.log", "--pgbench", "=1+1=c=4.log"}
	if status := bufsim(t.Context(), &environment{stdout: &stdout, stderr: &stderr}, args); status != exitDone {
		t.Fatalf("exit status %d: %s", status, &stderr)
	}
	scenario, err := scenarios.Parse("made.toml", []byte(stdout.String()), scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"pool=8GB", "unnamed", "=1+1"} {
		if got := scenario.Variants[i].Name; got != want {
			t.Errorf("variant %d is %q, want %q", i, got, want)
		}
	}
	if !strings.Contains(stderr.String(), "note: Without --lscpu") || !strings.Contains(stderr.String(), "warning: the logs do not say") {
		t.Errorf("standard error has:\n%s", &stderr)
	}
}

func TestInitPrintsNoScenarioForBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("empty", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ args, want string }{
		{"empty", "put --lscpu, --conf or --pgbench before"},
		{"--lscpu empty --lscpu empty", "once"},
		{"--conf missing.conf --pgbench HEAD=missing.log", "open missing.log"},
		{"--pgbench empty", "empty: found no pgbench results"},
	} {
		var stdout, stderr strings.Builder
		status := bufsim(t.Context(), &environment{stdout: &stdout, stderr: &stderr}, strings.Fields("init "+c.args))
		if status != exitBadInput || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("init %s: exit status %d, output %q, error %q", c.args, status, &stdout, &stderr)
		}
	}
}
