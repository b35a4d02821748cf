package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

const searchLine = "search " + patchScenario + " --set postgres.shared_buffers=[16MB,32MB,64MB,128MB,256MB]"

// poolModel is the formula, less a share that halves as the pool doubles.
func poolModel() experiment.Model {
	model, _ := counted(func(_ int32, p settings.Point, f *results.Figures) error {
		f.Throughput -= float64(int(f.Throughput) * int(settings.MB) / int(p.Postgres.SharedBuffers.Bytes()))
		f.CI95, f.Repeats = [2]float64{f.Throughput - 500, f.Throughput + 500}, nil
		return nil
	})
	return model
}

func searchFor(t *testing.T, flags string) invocation {
	return invokeWith(t.Context(), poolModel(), strings.Fields(searchLine+" "+flags)...)
}

func decode[Value any](t *testing.T, got invocation) (value Value) {
	t.Helper()
	got.expect(t, exitDone)
	if err := json.Unmarshal([]byte(got.stdout), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSearchPrintsItsAnswer(t *testing.T) {
	expectGolden(t, "search.txt", searchFor(t, "").stdout)
	expectGolden(t, "search.md", searchFor(t, "--format markdown --max-p99 0.5ms --variant HEAD").stdout)
	rows := strings.Split(searchFor(t, "--format csv").stdout, "\n")
	expectIn(t, rows[0], "standing,run,variant,workload.scale,postgres.shared_buffers,clients,throughput,")
	expectIn(t, rows[1], "best,full,patch,100,256MB,64,")
}

func TestSearchGivesTheFiguresOfARunWhateverTheJobs(t *testing.T) {
	flags := strings.Fields("--clients 4 --format json --set workload.scale=1 --set postgres.shared_buffers=[1MB,4MB,32MB] " +
		"--set run.min_transactions=1000 --set run.precision=0.2")
	invoke := func(args ...string) invocation {
		return invokeWith(t.Context(), experiment.NewModel(), slices.Concat(args, []string{patchScenario, "--variant", "patch"}, flags)...)
	}
	alone := invoke("search", "--jobs", "1")
	if together := invoke("search", "--jobs", "3"); together != alone {
		t.Errorf("three jobs differ from one: %s", cmp.Diff(alone.stdout, together.stdout))
	}
	best := decode[results.Search](t, alone).Best
	grid := decode[results.Results](t, invoke("run", "--out", t.TempDir())).Points
	same := slices.IndexFunc(grid, func(p results.Point) bool { return cmp.Equal(p.Where, best.Where) })
	if diff := cmp.Diff(grid[same].Figures, best.Figures); diff != "" {
		t.Errorf("the best differs (-run +search):\n%s", diff)
	}
}

func TestSearchSaysWhenNothingMeetsTheBound(t *testing.T) {
	const answer = "No point that was simulated has a p99 of 0.001 ms or less"
	expectIn(t, searchFor(t, "--max-p99 1us").stdout, answer, "closest")
	got := searchFor(t, "--max-p99 1us --format json")
	if found := decode[results.Search](t, got); found.Best != nil || found.Closest.Clients != 1 {
		t.Errorf("the best is %v, and the closest %v", found.Best, found.Closest)
	}
	expectIn(t, got.stdout, `"best": null`)
	expectIn(t, got.stderr, answer)
}

func TestSearchGoesOnPastFailuresAndImpossibleCorners(t *testing.T) {
	model, _ := counted(func(_ int32, p settings.Point, _ *results.Figures) error {
		if p.Clients == 64 {
			return errors.New("stalled")
		}
		return nil
	})
	got := invokeWith(t.Context(), model, strings.Fields(searchLine)...)
	got.expect(t, exitFailed, "stalled", "to repeat it: bufsim run "+patchScenario)
	expectIn(t, got.stdout, "Failed: ", "clients=8")

	got = invokeLine(t, "search "+patchScenario+" --set postgres.shared_buffers=[1GB,2TB]")
	got.expect(t, exitDone, "warning:", "2TB")
	expectIn(t, got.stdout, "Impossible: 12.", "postgres.shared_buffers=1GB")
}

func TestSearchCanBeInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	model, _ := counted(func(begun int32, _ settings.Point, _ *results.Figures) error {
		if begun == 9 {
			interrupt()
		}
		return nil
	})
	got := invokeWith(ctx, model, strings.Fields(searchLine)...)
	if got.expect(t, exitInterrupted, "interrupted"); got.stdout != "" {
		t.Errorf("it printed %s", got.stdout)
	}
}

func TestSearchRefusesWhatItCannotAnswer(t *testing.T) {
	for line, message := range map[string]string{
		"search designs-x86": "no sweep to search; list the values", "search " + patchScenario + " --set workload.scale=[100]": "no sweep",
		searchLine + " --max-p99 2": "with its unit", searchLine + " --max-p99 -1ms": "above zero",
		searchLine + " --within 0.5": "with its sign", searchLine + " --within NaN%": "percentage",
		searchLine + " --set workload.unit=[tps,NOTPM]": "cannot be ranked",
	} {
		expectRefusal(t, line, message)
	}
}
