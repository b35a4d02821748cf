package cli

import (
	"testing"

	"github.com/bufsim/bufsim/scenarios"
)

func TestInitTakesVariantsAndFilesWithEqualsSigns(t *testing.T) {
	t.Chdir(t.TempDir())
	const log = "transaction type: <builtin: select only>\nscaling factor: 3\nquery mode: simple\n" +
		"number of clients: 4\ntps = 1000.0 (without initial connection time)\n"
	writeTestFile(t, "c=4.log", log)
	made := mustInvoke(t, "init", "--pgbench", "pool=8GB=c=4.log", "--pgbench", "c=4.log", "--pgbench", "=1+1=c=4.log")
	scenario, err := scenarios.Parse("made.toml", []byte(made.stdout), scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"pool=8GB", "unnamed", "=1+1"} {
		if got := scenario.Variants[i].Name; got != want {
			t.Errorf("variant %d is %q, want %q", i, got, want)
		}
	}
	expectIn(t, made.stderr, "note: Without --lscpu", "warning: the logs do not say")
}

func TestInitPrintsNoScenarioForBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTestFile(t, "empty", "")
	for _, c := range []struct{ args, want string }{
		{"empty", "put --lscpu, --conf or --pgbench before"},
		{"--lscpu empty --lscpu empty", "once"},
		{"--conf missing.conf --pgbench HEAD=missing.log", "open missing.log"},
		{"--pgbench empty", "empty: found no pgbench results"},
	} {
		expectRefusal(t, "init "+c.args, c.want)
	}
}
