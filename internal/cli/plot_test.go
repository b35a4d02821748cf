package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPlotDrawsAgain(t *testing.T) {
	run, out := wholeRun(t), t.TempDir()
	mustInvoke(t, "plot", run, "--out", out, "--format", "svg,html")
	for _, name := range []string{"throughput.svg", reportFile} {
		if readTestFile(t, out, name) != readTestFile(t, run, name) {
			t.Errorf("%s is not what the run drew", name)
		}
	}
	mustInvoke(t, "plot", run, "--out", out, "--format", "svg", "--metric", "p99,time.Spin:BufferStrategy", "--relative", "--where", "scale=100")
	if svg := readTestFile(t, out, "time.Spin_BufferStrategy-relative.svg"); strings.Contains(svg, "scale = 1000") || !strings.Contains(svg, "change against HEAD") {
		t.Errorf("not the relative plot of one scale:\n%s", svg)
	}
	mustInvoke(t, "plot", run, "--out", filepath.Join(out, "mail.pdf"), "--metric", "time", "--x", "scale")
	expectIn(t, readTestFile(t, out, "mail.pdf")[:5], "%PDF")
	for flags, message := range map[string]string{
		"--metric speed": "these results have throughput", "--variant nope": "they have HEAD, patch", "--format gif": "choose from",
		"--variant HEAD --relative": "nothing to be relative to", "--where scale=7": "they have 100, 1000", "--out a.svg --format png": "one svg file",
	} {
		invokeWith(t.Context(), formulaModel, append([]string{"plot", run}, strings.Fields(flags)...)...).expect(t, exitBadInput, message)
	}
}

func TestPlotRefusesToDrawNothing(t *testing.T) {
	invokeWith(t.Context(), formulaModel, "plot", wholeRun(t), "--metric", "").expect(t, exitBadInput, "at least one")
}
