package main

import (
	"path/filepath"
	"testing"
)

func TestSoakTakesSeedsOrAScenario(t *testing.T) {
	expectIn(t, mustInvoke(t, "soak", "--count", "2", "--seed", "7").stdout, "2 scenarios passed")
	const small = "clients = [1, 2]\nworkload.scale = 1\nrun = { start = \"cold\", duration = \"5ms\" }\n"
	file := writeTestFile(t, filepath.Join(t.TempDir(), "small.toml"), small)
	expectIn(t, mustInvoke(t, "soak", file).stdout, "2 points passed")
	invokeWith(t.Context(), formulaModel, "soak", file, "--seed", "7").expect(t, exitBadInput, "name none")
	invokeWith(t.Context(), formulaModel, "soak", "--count", "0").expect(t, exitBadInput, "1 or more")
}
