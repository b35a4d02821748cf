package cli

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

const patchScenario = "testdata/patch.toml"

// formula stands in for the simulator, so that these tests are quick and
// outlive changes to the model. The spinlock costs more with each client.
func formula(_ context.Context, p settings.Point) (results.Figures, error) {
	work := float64(p.Workload.CPUPerTransaction/sim.Nanosecond) + float64(10*p.Workload.Scale)
	spin := float64(100 * (p.Clients - 1))
	if p.Postgres.ClockHand == settings.HandSpinlock {
		spin = float64(spin * 8)
	}
	tps := float64(int(1e9 * float64(min(p.Clients, p.Machine.Threads())) / (work + spin)))
	latency, noise := float64(1000*p.Clients)/tps, float64(int(tps/100))
	f := results.Figures{
		Throughput: tps, CI95: [2]float64{tps - noise, tps + noise}, Repeats: []float64{tps - noise, tps, tps + noise},
		Converged: p.Clients < 64 || p.Workload.Scale < 1000,
		LatencyMS: results.Latency{Mean: latency, P50: latency, P90: 2 * latency, P99: 4 * latency},
		Time:      map[string]float64{"CPU": work / (work + spin), "Spin:BufferStrategy": spin / (work + spin)},
		LimitedBy: "CPU", PerTxn: map[string]float64{"buffer_allocs": 0.5}, Transactions: 20000 + p.Run.Seed, Steps: 3000000,
		Relations: map[string]results.Relation{"pgbench_accounts": {AccessesPerTxn: 1, HitRatio: 0.5}},
	}
	if spin > work/2 {
		f.LimitedBy = "Spin:BufferStrategy"
	}
	if p.Postgres.ClockHand == settings.HandAtomic {
		f.FreelistShare = 0.25
	}
	return f, nil
}

var formulaModel = experiment.Model{Measure: formula, Memory: func(settings.Point) settings.Bytes { return 100 * settings.MB }}

// counted returns the formula with a hook, which learns how many points have begun.
func counted(hook func(begun int32, p settings.Point, f *results.Figures) error) (experiment.Model, *atomic.Int32) {
	model, begun := formulaModel, new(atomic.Int32)
	model.Measure = func(ctx context.Context, p settings.Point) (results.Figures, error) {
		f, _ := formula(ctx, p)
		if n := begun.Add(1); hook != nil {
			err := hook(n, p, &f)
			return f, err
		}
		return f, nil
	}
	return model, begun
}

// invocation is the outcome of a command line.
type invocation struct {
	status         int
	stdout, stderr string
}

func invokeWith(ctx context.Context, model experiment.Model, args ...string) invocation {
	var stdout, stderr strings.Builder
	status := bufsim(ctx, &environment{stdout: &stdout, stderr: &stderr, model: model}, args)
	return invocation{status, stdout.String(), stderr.String()}
}

// invokeLine runs a command line, whose words have no spaces, on the formula.
func invokeLine(t *testing.T, line string) invocation {
	return invokeWith(t.Context(), formulaModel, strings.Fields(line)...)
}

// mustInvoke runs a command line on the formula, and requires it to succeed.
func mustInvoke(t *testing.T, args ...string) invocation {
	t.Helper()
	got := invokeWith(t.Context(), formulaModel, args...)
	got.expect(t, exitDone)
	return got
}

func (got invocation) expect(t *testing.T, status int, inStderr ...string) {
	t.Helper()
	if got.status != status {
		t.Fatalf("exit status %d, want %d; standard error:\n%s", got.status, status, got.stderr)
	}
	expectIn(t, got.stderr, inStderr...)
}

// expectRefusal requires that bad input was named, and that nothing was printed as a result.
func expectRefusal(t *testing.T, line, message string) {
	t.Helper()
	if got := invokeLine(t, line); got.status != exitBadInput || got.stdout != "" || !strings.Contains(got.stderr, message) {
		t.Errorf("bufsim %s: got %+v, want a refusal with %q", line, got, message)
	}
}

func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func expectGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *updateGolden {
		writeTestFile(t, path, got)
	}
	if diff := cmp.Diff(readTestFile(t, path), got); diff != "" {
		t.Errorf("%s differs (-want +got); if that is meant, run go test -update:\n%s", path, diff)
	}
}

func readTestFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeTestFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectSameFiles(t *testing.T, a, b string) {
	t.Helper()
	for _, name := range runFiles {
		if readTestFile(t, a, name) != readTestFile(t, b, name) {
			t.Errorf("%s differs", name)
		}
	}
}

// wholeRun returns the folder of an undisturbed run.
func wholeRun(t *testing.T) string {
	out := t.TempDir()
	mustInvoke(t, "run", patchScenario, "--out", out, "--jobs", "1")
	return out
}
