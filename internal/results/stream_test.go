package results

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadingByPointsGivesTheSameResults(t *testing.T) {
	for _, text := range []string{stored(t, "results.json"), "\ufeff" + stored(t, "shard-1.json")} {
		want, _ := Parse("r.json", []byte(text))
		got, err := readByPoints("r.json", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		got.Scenario, want.Scenario = nil, nil // they differ in blanks
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		for _, damaged := range []string{text[:len(text)/2], text[:len(text)-3], text + text, "", "[]", `{"points": 1}`} {
			if _, err := readByPoints("r.json", strings.NewReader(damaged)); err == nil {
				t.Errorf("%d bytes of %d were accepted", len(damaged), len(text))
			}
		}
	}
}

func TestResultsMayBeLongerThanAPiece(t *testing.T) {
	gap := strings.Repeat(" ", MaxPiece/8)
	text := strings.ReplaceAll(stored(t, "results.json"), `"ci95":`, gap+`"ci95":`)
	if _, err := readByPoints("r.json", strings.NewReader(text)); err != nil || len(text) <= MaxPiece {
		t.Errorf("%d bytes: %v", len(text), err)
	}
}

// endless repeats a text.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte(e), len(p)/len(e))), nil
}

func TestEndlessResultsStopAtALimit(t *testing.T) {
	for _, c := range [][3]string{
		{`{"title": "`, "x", "limit of 64 MB"},
		{`{"points": [{"variant": "`, "x", "limit of 64 MB"},
		{`{"points": [`, "{},", "limit of 100000"},
	} {
		_, err := readByPoints("r.json", io.MultiReader(strings.NewReader(c[0]), endless(c[1])))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s%s...: got %v", c[0], c[1], err)
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	for _, start := range []string{"", stored(t, "results.json")} {
		path := filepath.Join(t.TempDir(), "big.json")
		if err := os.WriteFile(path, []byte(start), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(path, 1<<30); err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(path)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit is 64 MB") || taken > 8<<20 {
			t.Errorf("got %v, after taking %d bytes", err, taken)
		}
	}
}
