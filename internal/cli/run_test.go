package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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

func TestJobsChangeNoByte(t *testing.T) {
	out := t.TempDir()
	got := mustInvoke(t, "run", patchScenario, "--out", out, "--jobs", "5", "--format", "json")
	expectSameFiles(t, wholeRun(t), out)
	if got.stdout != readTestFile(t, out, results.FileName) {
		t.Error("--format json does not print what results.json holds")
	}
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

	saved, _ := filepath.Glob(filepath.Join(out, ".bufsim.points", "*", "*.json"))
	model, begun := counted(nil)
	invokeWith(t.Context(), model, append(args, "--seed", "2")...).expect(t, exitDone)
	if begun.Swap(0) != 12 {
		t.Error("points were reused for another seed")
	}

	writeTestFile(t, saved[0], `{"throughput": 1`)
	invokeWith(t.Context(), model, args...).expect(t, exitDone, "saved 4 of 12 points")
	if begun.Load() != 8 {
		t.Errorf("simulated %d points, want the 7 that were left and the damaged one", begun.Load())
	}
	expectSameFiles(t, wholeRun(t), out)
	if readTestFile(t, mine) != "mine" {
		t.Error("a run must leave other files alone")
	}
}

func TestARunIntoTheSameFolderSimulatesOnlyWhatIsNew(t *testing.T) {
	const first = `clients = [1, 8]
variant = [{ name = "HEAD" }, { name = "patch", postgres.num_buffer_partitions = 256 }]`
	file, out := filepath.Join(t.TempDir(), "mine.toml"), t.TempDir()
	for _, c := range []struct {
		edit, scenario string
		simulated      int32
	}{
		{"the first run", first, 4},
		{"a new title and name", "title = 'Mine'\n" + strings.Replace(first, "patch", "v2", 1), 0},
		{"one variant edited", strings.Replace(first, "256", "512", 1), 2},
		{"a client count added", strings.Replace(first, "1, 8", "1, 8, 500", 1), 2},
		{"a setting of all variants", first + "\nworkload.scale = 7", 4},
		{"all edits undone", first, 0},
	} {
		writeTestFile(t, file, c.scenario)
		model, begun := counted(nil)
		invokeWith(t.Context(), model, "run", file, "--out", out).expect(t, exitDone)
		if begun.Load() != c.simulated {
			t.Errorf("%s: simulated %d points, want %d", c.edit, begun.Load(), c.simulated)
		}
		fresh := t.TempDir()
		mustInvoke(t, "run", file, "--out", fresh)
		expectSameFiles(t, fresh, out)
	}
}

func TestAnEnsembleIsSavedToo(t *testing.T) {
	args := []string{"run", patchScenario, "--clients", "64", "--ensemble", "3", "--out", t.TempDir()}
	first := mustInvoke(t, args...)
	model, begun := counted(nil)
	if again := invokeWith(t.Context(), model, args...); begun.Load() != 0 || again.stdout != first.stdout {
		t.Errorf("simulated %d points again, and printed:\n%s", begun.Load(), again.stdout)
	}
}

func TestATerminalShowsEachRowAsItFinishes(t *testing.T) {
	for flag, rowsEach := range map[string]int{"--quiet=false": 1, "--quiet=true": 0} {
		var stdout, stderr strings.Builder
		model, _ := counted(func(begun int32, _ settings.Point, _ *results.Figures) error {
			if rows := strings.Count(stderr.String(), " tps "); rows != rowsEach*int(begun-1) {
				t.Errorf("%s: %d rows are shown when point %d begins", flag, rows, begun)
			}
			return nil
		})
		env := &environment{stdout: &stdout, stderr: &stderr, model: model, onTerminal: true}
		bufsim(t.Context(), env, []string{"run", patchScenario, "--jobs", "1", "--out", t.TempDir(), flag})
		if plain := mustInvoke(t, "run", patchScenario, "--out", t.TempDir()); stdout.String() != plain.stdout || strings.Contains(plain.stderr, " tps ") {
			t.Errorf("%s: a terminal and a pipe must differ only in the rows on standard error:\n%s", flag, plain.stderr)
		}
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

func TestTheRepeatCommandStaysOnTheChosenMachine(t *testing.T) {
	repeat := repeatCommand("mine.toml", &scenarios.Overrides{Machine: "epyc-96"}, "out")
	if line := repeat(&results.Point{Variant: "HEAD", Clients: 8}, nil); !strings.Contains(line, "--machine epyc-96") {
		t.Errorf("the command is %s", line)
	}
}
