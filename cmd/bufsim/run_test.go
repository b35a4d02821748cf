package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

func TestRunPrints(t *testing.T) {
	for golden, flags := range map[string]string{
		"run.txt": "", "run.md": "--format markdown", "run.csv": "--format csv", "run-one-client-count.txt": "--clients 64",
	} {
		got := mustInvoke(t, append([]string{"run", patchScenario, "--out", t.TempDir()}, strings.Fields(flags)...)...)
		expectGolden(t, golden, got.stdout)
		expectIn(t, got.stderr, "warning: HEAD, workload.scale=1000, 64 clients and 1 more point: did not settle")
	}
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

func TestJobsChangeNoByte(t *testing.T) {
	out := t.TempDir()
	got := mustInvoke(t, "run", patchScenario, "--out", out, "--jobs", "5", "--format", "json")
	expectSameFiles(t, wholeRun(t), out)
	if got.stdout != readTestFile(t, out, results.FileName) {
		t.Error("--format json does not print what results.json holds")
	}
}

func TestShardsMergeIntoTheSameBytes(t *testing.T) {
	whole := wholeRun(t)
	scenario, _ := filepath.Abs(patchScenario)
	t.Chdir(t.TempDir())
	var shards []string
	for i := 3; i >= 1; i-- {
		mustInvoke(t, "run", scenario, "--shard", fmt.Sprint(i, "/3"))
		shards = append(shards, fmt.Sprintf("results/patch/shard-%d-of-3", i))
	}
	mustInvoke(t, append([]string{"merge"}, shards...)...)
	expectSameFiles(t, whole, "results/patch")

	mustInvoke(t, "run", scenario, "--shard", "1/3", "--seed", "2", "--out", "other-seed")
	mustInvoke(t, "run", scenario, "--shard", "20/20", "--out", "no-points")
	invokeWith(t.Context(), formulaModel, "merge", "other-seed", shards[0], shards[0], whole, "no-points").expect(t, exitBadInput,
		filepath.Join("other-seed", "results.json")+": foreign shard: its scenario", "shard 3/3 is repeated",
		"not a shard", "one of 20 shards, not of 3", "missing shards, of 3: 1-2")
}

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

func TestAnInterruptedRunGoesOn(t *testing.T) {
	out := t.TempDir()
	mine := writeTestFile(t, filepath.Join(out, "notes.txt"), "mine")
	args := []string{"run", patchScenario, "--out", out, "--jobs", "1"}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	model, _ := counted(func(begun int32, _ settings.Point, _ *results.Figures) error {
		if begun == 6 {
			interrupt()
		}
		return ctx.Err()
	})
	invokeWith(ctx, model, args...).expect(t, exitInterrupted)
	if _, err := os.Stat(filepath.Join(out, results.FileName)); err == nil {
		t.Error("an interrupted run wrote results")
	}

	model, begun := counted(nil)
	invokeWith(t.Context(), model, append(args, "--seed", "2")...).expect(t, exitDone)
	if begun.Swap(0) != 12 {
		t.Error("points were reused for another seed")
	}

	saved, _ := filepath.Glob(filepath.Join(out, "unfinished", "*", "*.json"))
	writeTestFile(t, saved[0], `{"throughput": 1`)
	invokeWith(t.Context(), model, args...).expect(t, exitDone, "saved 4 of 12 points")
	if begun.Load() != 8 {
		t.Errorf("simulated %d points, want the 7 that were left and the damaged one", begun.Load())
	}
	expectSameFiles(t, wholeRun(t), out)
	if _, err := os.Stat(filepath.Join(out, "unfinished")); err == nil || readTestFile(t, mine) != "mine" {
		t.Error("a finished run must remove its saved points, and nothing else")
	}
}

func TestAFailedPointLetsTheOthersFinish(t *testing.T) {
	model, begun := counted(func(_ int32, p settings.Point, f *results.Figures) error {
		switch spinlock := p.Postgres.ClockHand == settings.HandSpinlock; {
		case p.Workload.Scale != 1000 || !spinlock:
			return nil
		case p.Clients == 1:
			panic("index out of range")
		case p.Clients == 8:
			f.LatencyMS.P99 = math.NaN()
			return nil
		}
		return errors.New("stuck spinlock\nbackend 3 waits for backend 7")
	})
	out := t.TempDir()
	args := []string{"run", patchScenario, "--out", out, "--seed", "5", "--set", "postgres.shared_buffers=1 GB", "--set", "workload.scale=[100,1000]"}
	got := invokeWith(t.Context(), model, args...)
	got.expect(t, exitFailed, "3 of 12 points failed", "index out of range", "NaN", "  backend 3 waits for backend 7",
		"bufsim run testdata/patch.toml --set 'postgres.shared_buffers=1 GB' --set workload.scale=1000 --seed 5 --variant HEAD --clients 64 --out ")
	expectIn(t, got.stdout, "failed")
	file, err := results.Read(out)
	if err != nil || !slices.Equal(file.Failures(), []int{6, 7, 8}) {
		t.Fatalf("the results do not hold the three failures: %v", err)
	}
	begun.Store(0)
	if invokeWith(t.Context(), model, args...); begun.Load() != 3 {
		t.Errorf("a second attempt simulated %d points, want only the 3 that failed", begun.Load())
	}
}

func TestTwoRunsCannotShareAFolder(t *testing.T) {
	args := []string{"run", patchScenario, "--out", t.TempDir(), "--jobs", "1"}
	var second invocation
	model, _ := counted(func(begun int32, _ settings.Point, _ *results.Figures) error {
		if begun == 1 {
			second = invokeWith(t.Context(), formulaModel, args...)
		}
		return nil
	})
	invokeWith(t.Context(), model, args...).expect(t, exitDone)
	second.expect(t, exitBadInput, "another bufsim is writing")
}

func TestPlotDrawsAgain(t *testing.T) {
	run, out := wholeRun(t), t.TempDir()
	mustInvoke(t, "plot", run, "--out", out, "--format", "svg,html")
	for _, name := range []string{"throughput.svg", reportFile} {
		if readTestFile(t, out, name) != readTestFile(t, run, name) {
			t.Errorf("%s is not what the run drew", name)
		}
	}
	mustInvoke(t, "plot", run, "--out", out, "--format", "svg", "--metric", "p99,time.Spin:BufferStrategy", "--relative", "--where", "scale=100")
	if svg := readTestFile(t, out, "time.Spin_BufferStrategy-relative.svg"); strings.Contains(svg, "scale = 1000") || !strings.Contains(svg, "change against HEAD") {
		t.Errorf("not the relative plot of one scale:\n%s", svg)
	}
	mustInvoke(t, "plot", run, "--out", filepath.Join(out, "mail.pdf"), "--metric", "time", "--x", "scale")
	expectIn(t, readTestFile(t, out, "mail.pdf")[:5], "%PDF")
	for flags, message := range map[string]string{
		"--metric speed": "these results have throughput", "--variant nope": "they have HEAD, patch", "--format gif": "choose from",
		"--variant HEAD --relative": "nothing to be relative to", "--where scale=7": "they have 100, 1000", "--out a.svg --format png": "one svg file",
	} {
		invokeWith(t.Context(), formulaModel, append([]string{"plot", run}, strings.Fields(flags)...)...).expect(t, exitBadInput, message)
	}
}

// The stored files are never regenerated: they stand for those that users keep.
func TestStoredResultsStillOpen(t *testing.T) {
	stored, out := filepath.Join("..", "..", "internal", "results", "testdata"), t.TempDir()
	merged := mustInvoke(t, "merge", filepath.Join(stored, "shard-1.json"), filepath.Join(stored, "shard-2.json"), "--out", out)
	expectGolden(t, "run.txt", merged.stdout)
	mustInvoke(t, "plot", filepath.Join(stored, "results.json"), "--out", out, "--format", "svg", "--metric", "hit-ratio")
	expectIn(t, readTestFile(t, out, "hit-ratio.svg"), "hit ratio")
}

func TestReproduceScores(t *testing.T) {
	out := t.TempDir()
	model, begun := counted(nil)
	got := invokeWith(t.Context(), model, "reproduce", patchScenario, "--out", out)
	got.expect(t, exitDone)
	expectGolden(t, "scorecard.txt", got.stdout)
	expectGolden(t, "scorecard.csv", readTestFile(t, out, "scorecard.csv"))
	expectGolden(t, "scorecard.json", readTestFile(t, out, "scorecard.json"))
	expectIn(t, readTestFile(t, out, "scorecard.md"), "| HEAD ")
	expectIn(t, readTestFile(t, out, "scorecard.svg"), "Simulated against measured")
	expectIn(t, readTestFile(t, out, "patch.svg"), "measured")
	if begun.Load() != 6 {
		t.Errorf("simulated %d points, want the 6 that are measured", begun.Load())
	}
	if mails := bundledMails(); !slices.Contains(mails, "lockless-clock-2014") || slices.Contains(mails, "designs-x86") {
		t.Errorf("the bundled mails are %v", mails)
	}
}

func TestCalibrateFillsInTheFile(t *testing.T) {
	got := mustInvoke(t, "calibrate", patchScenario)
	before, after, _ := strings.Cut(readTestFile(t, patchScenario), `"50us"`)
	if !strings.HasPrefix(got.stdout, before+`"40.`) || !strings.HasSuffix(got.stdout, after) {
		t.Errorf("want the file with about 40.15us in place of 50us, got:\n%s", got.stdout)
	}
	expectIn(t, got.stderr, "measured 24300")
}

func TestTheRepeatCommandStaysOnTheChosenMachine(t *testing.T) {
	repeat := repeatCommand("mine.toml", &scenarios.Overrides{Machine: "epyc-96"}, &experiment.Folder{Path: "out"})
	if line := repeat(&results.Point{Variant: "HEAD", Clients: 8}, nil); !strings.Contains(line, "--machine epyc-96") {
		t.Errorf("the command is %s", line)
	}
}
