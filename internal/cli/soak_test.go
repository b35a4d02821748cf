package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestSoakTakesSeedsOrAScenario(t *testing.T) {
	expectIn(t, mustInvoke(t, "soak", "--count", "2", "--seed", "7").stdout, "2 scenarios passed")
	const small = "clients = [1, 2]\nworkload.scale = 1\nrun = { start = \"cold\", duration = \"5ms\" }\n"
	file := writeTestFile(t, filepath.Join(t.TempDir(), "small.toml"), small)
	expectIn(t, mustInvoke(t, "soak", file).stdout, "2 points passed")
	invokeWith(t.Context(), formulaModel, "soak", file, "--count", "7").expect(t, exitBadInput, "name none")
	expectIn(t, mustInvoke(t, "soak", file, "--clients", "4", "--set", "workload.scale=[1,2,3]", "--seed", "7", "--machine", "x86-16").stdout, "3 points passed")
	expectRefusal(t, "soak --clients 4", "so name one")
	invokeWith(t.Context(), formulaModel, "soak", "--count", "0").expect(t, exitBadInput, "1 or more")
}

func TestEveryCommandThatTakesAScenarioCanChangeIt(t *testing.T) {
	for _, c := range commands() {
		flags, _ := c.flags()
		for _, name := range []string{"set", "clients", "variant", "machine", "seed"} {
			if strings.Contains(c.arguments, "SCENARIO") && flags.Lookup(name) == nil {
				t.Errorf("%s lacks --%s", c.name, name)
			}
		}
	}
}
