package cli

import (
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
)

const (
	unobserved = `clients = [1]
[postgres]
release = "15"
shared_buffers = "16MB"
[run]
repeats = 1
min_transactions = 300
[workload]
table = [{ name = "<b>|t", rows = 20_000 }]
transaction = [{ statements = [{ select = "<b>|t" }] }]
`
	observed = `[observed]
release = "15"
shared_buffers = 2048
transactions = 5000
relations = [{ name = "<b>|t", accesses_per_txn = 1.25, hit_ratio = 0.8 }]
`
)

func TestObservedFiguresAreShownAndChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(scenario string, args ...string) string {
		got := invokeWith(t.Context(), experiment.NewModel(), append([]string{"run", writeTestFile(t, "s.toml", scenario), "--out", "out"}, args...)...)
		got.expect(t, exitDone)
		return strings.Join(strings.Fields(got.stdout), " ")
	}
	if with, without := run(unobserved+observed, "--format", "csv"), run(unobserved, "--format", "csv"); with != without {
		t.Errorf("with [observed] the figures are\n%s\nand without it\n%s", with, without)
	}
	expectIn(t, run(unobserved+observed, "--format", "markdown"), `&lt;b&gt;\|t | 1.250 | 1.00`, "| 0.250 | 0.000 | -100.0% | 80.0% | 100.0% |", "(all) | 1.250 | 3.0")
	expectIn(t, readTestFile(t, "out", "report.html"), "<h3>Beside the real server</h3>", "<td>&lt;b&gt;|t</td>")
	expectIn(t, readTestFile(t, "out", "results.json"), `"like_observed": true`, `"shared_buffers": "16MB"`)

	shown := mustInvoke(t, "show", "s.toml", "--set", "postgres.shared_buffers=[32MB,16MB]").stdout
	expectIn(t, run(shown), "5000 transactions", "simulated for baseline, postgres.shared_buffers=16MB, 1 client")
	expectIn(t, run(unobserved+observed, "--set", "postgres.release=18"), "none is compared")

	writeTestFile(t, "s.toml", unobserved+strings.Replace(observed, "0.8", "80", 1))
	expectRefusal(t, "check s.toml", "s.toml:15: observed.relations.hit_ratio must be")
}
