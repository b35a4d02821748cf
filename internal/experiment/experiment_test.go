package experiment

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

func sweep(t *testing.T) *scenarios.Scenario {
	s, err := scenarios.Parse("sweep.toml", []byte("clients = [1, 4, 16]\n[sweep]\n\"workload.scale\" = [10, 20]\n"), scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// recorder returns a runner that notes each point that it simulates.
func recorder(order *[]string) Runner {
	return Runner{Jobs: 1, Model: Model{Measure: func(_ context.Context, p settings.Point) (results.Figures, error) {
		*order = append(*order, fmt.Sprint(p.Workload.Scale, "/", p.Clients))
		return results.Figures{Throughput: 1, CI95: [2]float64{1, 1}}, nil
	}}}
}

func TestTheNextWarmUpStartsEarlyIfThereIsAJobAndMemoryForIt(t *testing.T) {
	s := sweep(t)
	all, err := Describe(s, allPositions(s.Points))
	if err != nil {
		t.Fatal(err)
	}
	for memory, want := range map[settings.Bytes]string{
		100 * settings.MB: "10/16 20/16 10/4 10/1 20/4 20/1",
		2 * settings.GB:   "10/16 10/4 10/1 20/16 20/4 20/1",
	} {
		r := Runner{Jobs: 2, Model: Model{Memory: func(settings.Point) settings.Bytes { return memory }}}
		var order []string
		for _, i := range workOrder(all, r.headStart(s)) {
			order = append(order, fmt.Sprint(s.Points[i].Workload.Scale, "/", s.Points[i].Clients))
		}
		if !slices.Equal(order, strings.Fields(want)) {
			t.Errorf("with points of %v, got %v, want %v", memory, order, want)
		}
	}
}

func TestPointsThatShareAWarmStateRunTogetherLongestFirst(t *testing.T) {
	var order []string
	if _, err := recorder(&order).RunAll(t.Context(), sweep(t)); err != nil {
		t.Fatal(err)
	}
	if want := strings.Fields("10/16 10/4 10/1 20/16 20/4 20/1"); !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestShardsShareTheLongPoints(t *testing.T) {
	points := sweep(t).Points
	first, second := Shard{1, 2}.positions(points), Shard{2, 2}.positions(points)
	if !slices.Equal(first, []int{0, 1, 2}) || !slices.Equal(second, []int{3, 4, 5}) {
		t.Errorf("got %v and %v, want each client count once in each", first, second)
	}
}

func savedPoints(t *testing.T, dir string) *SavedPoints {
	folder, err := OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	saved, err := folder.SavedPoints()
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestAnotherProgramReusesNoPoint(t *testing.T) {
	original := programFingerprint
	defer func() { programFingerprint = original }()
	dir, s := t.TempDir(), sweep(t)
	for _, attempt := range []struct {
		program   string
		simulated int
	}{{"old", 6}, {"old", 0}, {"new", 6}} {
		programFingerprint = func() (string, error) { return attempt.program, nil }
		var order []string
		runner := recorder(&order)
		runner.Saved = savedPoints(t, dir)
		if _, err := runner.RunAll(t.Context(), s); err != nil || len(order) != attempt.simulated {
			t.Errorf("%+v: simulated %d points, with error %v", attempt, len(order), err)
		}
	}
}

func TestOnlyTheOtherProgramsPointsAreDiscarded(t *testing.T) {
	original := programFingerprint
	defer func() { programFingerprint = original }()
	dir, s, stores := t.TempDir(), sweep(t), map[string]*SavedPoints{}
	for _, program := range []string{"old", "annotated", "new"} {
		programFingerprint = func() (string, error) { return program, nil }
		runner := recorder(new([]string))
		runner.Saved = savedPoints(t, dir)
		if _, err := runner.RunAll(t.Context(), s); err != nil {
			t.Fatal(err)
		}
		stores[program] = runner.Saved
	}
	if err := os.WriteFile(filepath.Join(stores["annotated"].dir, "notes.json"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	stores["new"].DiscardOtherPrograms()
	for program, want := range map[string]int{"old": 0, "annotated": 1, "new": 6} {
		if files, _ := os.ReadDir(stores[program].dir); len(files) != want {
			t.Errorf("%s has %d files left, want %d", program, len(files), want)
		}
	}
}

func TestARunStopsWhenItCannotSave(t *testing.T) {
	var order []string
	runner, s := recorder(&order), sweep(t)
	runner.Saved = savedPoints(t, t.TempDir())
	if err := os.Remove(runner.Saved.dir); err != nil {
		t.Fatal(err)
	}
	if _, err := runner.RunAll(t.Context(), s); err == nil || len(order) != 1 {
		t.Errorf("simulated %d points, with error %v", len(order), err)
	}
}

func TestAFolderInPlaceOfAFileIsFoundFirst(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "results.json"), 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenFolder(dir, "results.json"); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("got %v", err)
	}
}
