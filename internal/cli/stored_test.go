package cli

import (
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

// The files in testdata/format-1 were written by the first release, commit 68f0363.

func TestAScenarioOfTheFirstReleaseStillRuns(t *testing.T) {
	// show printed every key as a comment; here they are all set.
	expectIn(t, mustInvoke(t, "run", "testdata/format-1/every-key.toml", "--out", t.TempDir()).stdout, "limited by")
}

func TestResultsOfTheFirstReleaseOpenWhole(t *testing.T) {
	const stored = "testdata/format-1/results.json"
	file, err := results.Read(stored)
	if err != nil {
		t.Fatal(err)
	}
	var again strings.Builder
	if err := report.WriteJSON(&again, file.Results); err != nil || again.String() != readTestFile(t, stored) {
		t.Errorf("they changed on being read and written: %v", err)
	}
	mustInvoke(t, "plot", stored, "--out", t.TempDir())
}
