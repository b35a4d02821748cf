package cli

import (
	"fmt"
	"path/filepath"
	"testing"
)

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

// The stored files are never regenerated: they stand for those that users keep.
func TestStoredResultsStillOpen(t *testing.T) {
	stored, out := filepath.Join("..", "..", "internal", "results", "testdata"), t.TempDir()
	merged := mustInvoke(t, "merge", filepath.Join(stored, "shard-1.json"), filepath.Join(stored, "shard-2.json"), "--out", out)
	expectGolden(t, "run-format-1.txt", merged.stdout)
	mustInvoke(t, "plot", filepath.Join(stored, "results.json"), "--out", out, "--format", "svg", "--metric", "hit-ratio")
	expectIn(t, readTestFile(t, out, "hit-ratio.svg"), "hit ratio")
}
