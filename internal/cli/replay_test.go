package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/replay"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest"
)

// enterTraceFolder changes to a folder with a few files.
func enterTraceFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"belady.txt": "1\n2\n3\n4\n1\n2\n5\n1\n2\n3\n4\n5\n", // FIFO misses more with four buffers than with three
		"broken.txt": "1\n# a comment\n#N/A\n2\n",
		"mixed.txt":  "1\n2\n3 1 0 0\n",
		"small.toml": "clients = 2\npostgres.shared_buffers = 200\nworkload.scale = 1\nrun = { repeats = 2, min_transactions = 4000 }",
	} {
		writeTestFile(t, name, text)
	}
}

func TestReplayPrintsEveryFormat(t *testing.T) {
	enterTraceFolder(t)
	for format, want := range map[string]string{
		"table":    "fifo           4        12      10      83.33%\n",
		"markdown": "| optimal |       3 |       12 |      7 |     58.33% |\n",
		"csv":      "policy,buffers,requests,misses,miss_ratio\nfifo,3,12,9,0.75\n",
		"json":     `"policy": "optimal",` + "\n      \"buffers\": 4,\n      \"requests\": 12,\n      \"misses\": 6\n",
	} {
		got := invokeLine(t, "replay belady.txt --policy FIFO,optimal --buffers 4,3 --format "+format)
		got.expect(t, exitDone, "as text", "16 bytes a request")
		expectIn(t, got.stdout, want)
	}
}

func TestReplayDrawsCurves(t *testing.T) {
	enterTraceFolder(t)
	got := invokeLine(t, "replay belady.txt --buffers 2,1MB --out curves --quiet --set postgres.policy_options.small_share=0.5")
	if got.status != exitDone || got.stderr != "" {
		t.Fatalf("got %+v", got)
	}
	expectIn(t, readTestFile(t, "curves", "miss-ratio.svg"), "sieve, 128 buffers: 5 misses")
}

func TestReplayAndTraceRefuseBadInput(t *testing.T) {
	enterTraceFolder(t)
	for line, want := range map[string]string{
		"replay":                               "name one trace",
		"replay absent.txt":                    "absent.txt",
		"replay broken.txt":                    "broken.txt: line 3",
		"replay mixed.txt":                     "mixed.txt: line 3",
		"replay belady.txt --policy seive":     "did you mean sieve?",
		"replay belady.txt --policy all,seive": "did you mean sieve?",
		"replay belady.txt --buffers 0":        `"0" is no size`,
		"replay belady.txt --buffers many":     `"many" is no size`,

		"replay belady.txt --set workload.scale=5":                       "a replay takes only",
		"replay belady.txt --set postgres.policy_options.smal_share=0.2": "did you mean small_share?",
		"replay belady.txt --set postgres.policy_options.small_share=2":  "from 0 to 1 for s3-fifo",

		"run small.toml --set postgres.policy=optimal": "postgres.policy",
		"run small.toml --trace t.bin --shard 1/2":     "cannot go with --shard",
		"run small.toml --trace absent/t.bin":          "absent/t.bin",
	} {
		expectRefusal(t, line, want)
	}
}

func TestReplayOfARunsTraceHasItsMissRatio(t *testing.T) {
	enterTraceFolder(t)
	decode := func(line string, into any) {
		got := invokeWith(t.Context(), experiment.NewModel(), strings.Fields(line+" --format json")...)
		got.expect(t, exitDone)
		if err := json.Unmarshal([]byte(got.stdout), into); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
	}
	var run results.Results
	var replayed replay.Results
	decode("run small.toml --trace pages.oracleGeneral", &run)
	decode("replay pages.oracleGeneral --policy clock-sweep --buffers 200", &replayed)
	var accesses float64
	for _, relation := range run.Points[0].Relations {
		accesses += relation.AccessesPerTxn
	}
	got := replayed.Points[0]
	simtest.Near(t, "the miss ratio", float64(got.Misses)/float64(got.Requests), run.Points[0].PerTxn["buffer_allocs"]/accesses, 0.05)
}

func TestARefusedTraceLeavesNoFolder(t *testing.T) {
	enterTraceFolder(t)
	expectRefusal(t, "run small.toml --trace t.bin --clients 1,2", "one point, not 2")
	if _, err := os.Stat("results"); err == nil {
		t.Error("it made an output folder")
	}
}
