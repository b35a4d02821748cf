package main

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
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

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	overview := mustInvoke(t, "--help").stdout
	for _, c := range commands() {
		expectIn(t, overview, c.name)
		help := mustInvoke(t, c.name, "--help").stdout
		expectIn(t, help, "Usage: bufsim "+c.name)
		_, examples, _ := strings.Cut(help, "Examples:")
		expectIn(t, examples, "bufsim "+c.name)
	}
	expectIn(t, mustInvoke(t, "--version").stdout, "bufsim ")
}

func TestMistakesAreNamedBeforeSimulating(t *testing.T) {
	model := formulaModel
	model.Measure = func(context.Context, settings.Point) (results.Figures, error) {
		t.Error("a point was simulated")
		return results.Figures{}, nil
	}
	file := writeTestFile(t, filepath.Join(t.TempDir(), "bare.toml"), "clients = [1]\n")
	for line, message := range map[string]string{
		"":                                "Usage:",
		"rnu":                             "did you mean run?",
		"run":                             "name one scenario",
		"run PATCH --jobs 0":              "1 or more",
		"run PATCH --format xml":          "choose from table, markdown, csv, json",
		"run PATCH --clients 1,,2":        "whole numbers",
		"run PATCH --shard 3/2":           "I from 1 to N",
		"run PATCH --x cores":             "swept keys: workload.scale",
		"run PATCH --variant nope":        "nope",
		"run PATCH --out FILE":            "cannot write to the output folder",
		"run PATCH --colour":              "bufsim run --help",
		"list fruit":                      "choose from",
		"plot FILE":                       "bare.toml:1: not a whole results.json",
		"merge":                           "name the results.json",
		"calibrate FILE":                  "nothing to fit",
		"reproduce PATCH FILE":            "[[measured]]",
		"completion csh":                  "bash, zsh or fish",
		"check PATCH --set machine.cors=": "cores",
	} {
		args := strings.Fields(line)
		for i, arg := range args {
			args[i] = strings.NewReplacer("PATCH", patchScenario, "FILE", file).Replace(arg)
		}
		t.Run(line, func(t *testing.T) { invokeWith(t.Context(), model, args...).expect(t, exitBadInput, message) })
	}
}

func TestMemoryRefusesPointsAndLimitsJobs(t *testing.T) {
	model, host := formulaModel, experiment.HostMemory()
	model.Memory = func(settings.Point) settings.Bytes { return host + 1 }
	for _, name := range []string{"run", "check", "reproduce", "calibrate"} {
		invokeWith(t.Context(), model, name, patchScenario).expect(t, exitBadInput, "this host has")
	}
	model.Memory = func(settings.Point) settings.Bytes { return host / 3 }
	invokeWith(t.Context(), model, "run", patchScenario, "--jobs", "8", "--out", t.TempDir()).expect(t, exitDone, "running 2 jobs, not 8")
}

func TestCheckListAndShow(t *testing.T) {
	expectIn(t, mustInvoke(t, "check", patchScenario).stdout, "1 socket, 1 NUMA node, 8 cores", "16 hardware threads", "12 points", "100 MB")
	expectIn(t, mustInvoke(t, "check", patchScenario, "--format", "json").stdout, `"points": 12`)
	if policies := mustInvoke(t, "list", "policies").stdout; !strings.Contains(policies, "clock-sweep") || strings.Contains(policies, "x86-16") {
		t.Errorf("list policies printed:\n%s", policies)
	}
	shown := writeTestFile(t, filepath.Join(t.TempDir(), "patch.toml"), mustInvoke(t, "show", patchScenario).stdout)
	expectGolden(t, "run.csv", mustInvoke(t, "run", shown, "--format", "csv", "--out", t.TempDir()).stdout)
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"bufsim rep":                                  "reproduce\n",
		"bufsim run designs-x":                        "designs-x86\n",
		"bufsim run --sha":                            "--shard\n",
		"bufsim run --format m":                       "markdown\n",
		"bufsim run --set postgres.shared_b":          "postgres.shared_buffers=\n",
		"bufsim run --set machine.preset=power8":      "machine.preset=power8-24\n",
		"bufsim run " + patchScenario + " --variant ": "HEAD\npatch\n",
		"": "run\n",
	} {
		expectIn(t, mustInvoke(t, "completion", "--line", line).stdout, want)
	}
}
