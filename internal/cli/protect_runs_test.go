package cli

import "testing"

func TestARunDoesNotOverwriteItsScenario(t *testing.T) {
	const small = "clients = 2\nworkload.scale = 1\n"
	measured := readTestFile(t, patchScenario)
	expectKeptByAnyName(t, small, "a.toml", "run INPUT --trace a.toml")
	expectKeptByAnyName(t, small, "a.toml", "run a.toml --trace INPUT")
	expectKeptByAnyName(t, small, "a.toml", "run a.toml --trace results/a/../../a.toml")
	expectKeptByAnyName(t, small, "d/results.csv", "run INPUT --out d")
	expectKeptByAnyName(t, measured, "results/reproduce/scorecard.md", "reproduce INPUT")
	expectKeptByAnyName(t, measured, "d/scorecard.json", "reproduce INPUT --out d")

	enterFolderWith(t, "a.toml", small)
	expectRefusal(t, "run a.toml --trace results/a/results.json", "another name")
	expectRefusal(t, "run a.toml --trace ./results.csv --out .", "another name")
	mustInvoke(t, "run", "a.toml", "--out", ".")
}

func TestStandardOutputMayNotGoToAScenarioOrItsSources(t *testing.T) {
	for _, command := range []string{"run", "show", "check", "calibrate", "explain", "reproduce", "soak"} {
		expectNoAppending(t, "clients = 2\n", command+" INPUT")
	}
	expectNoAppending(t, "shared_buffers = 1GB\n", "init --conf INPUT")
	expectNoAppending(t, "tps = 1\n", "init --pgbench HEAD=INPUT")
}
