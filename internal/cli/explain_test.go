package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExplainWritesWhatItPrintsAndAProfileThatPprofOpens(t *testing.T) {
	out := t.TempDir()
	got := mustInvoke(t, "explain", "designs-x86", "--clients", "8", "--format", "json", "--out", out, "--what-ifs", "1",
		"--set", "workload.scale=2", "--set", "postgres.shared_buffers=8MB", "--set", "run.min_transactions=300", "--set", "run.precision=0.5")
	if saved, err := os.ReadFile(filepath.Join(out, "explain.json")); err != nil || string(saved) != got.stdout {
		t.Errorf("explain.json is not what was printed: %v", err)
	}
	if timelines, _ := filepath.Glob(filepath.Join(out, "*.trace.json")); len(timelines) != 2 {
		t.Errorf("the first two variants should have timelines, not %v", timelines)
	}
	if testing.Short() {
		return // the go command builds pprof on its first use
	}
	top, err := exec.Command("go", "tool", "pprof", "-top", filepath.Join(out, "global-lock.pprof")).CombinedOutput()
	if err != nil || !strings.Contains(string(top), "BufferAlloc") {
		t.Errorf("go tool pprof -top: %v\n%s", err, top)
	}
}

func TestExplainAsksForOnePoint(t *testing.T) {
	for args, want := range map[string]string{
		"lockless-clock-2014":                             "--set 'workload.scale=",
		"designs-x86 --clients 1,2":                       "give one count",
		"designs-x86 --variant a --variant b --variant c": "two to compare",
		"designs-x86 --format csv":                        "choose from table, markdown, json",
	} {
		expectRefusal(t, "explain "+args, want)
	}
}
