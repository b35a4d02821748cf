package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sweptRun returns the folder of a run of two variants at two scales, three pools and three client counts.
func sweptRun(t *testing.T) string {
	out := t.TempDir()
	got := mustInvoke(t, "run", patchScenario, "--set", "postgres.shared_buffers=[16MB,32MB,64MB]", "--out", out)
	expectIn(t, got.stderr, "report.html, throughput-heatmap.svg, throughput-heatmap.png")
	return out
}

func TestOnlyARunOfTwoKeysDrawsAHeatMap(t *testing.T) {
	run, again := sweptRun(t), t.TempDir()
	expectIn(t, readTestFile(t, run, "throughput-heatmap.svg"), ">workload.scale<", ">postgres.shared_buffers<", ">patch, 64 clients<")
	expectIn(t, readTestFile(t, run, "throughput.svg"), ">shared_buffers = 32MB<", ">scale = 100, HEAD<")
	expectIn(t, readTestFile(t, run, reportFile), "Heat map of throughput", "<b>shared_buffers = 32MB</b>")
	mustInvoke(t, "plot", run, "--out", again, "--format", "svg", "--metric", "throughput,time")
	for _, name := range []string{"throughput.svg", "throughput-heatmap.svg"} {
		if readTestFile(t, again, name) != readTestFile(t, run, name) {
			t.Errorf("%s is not what the run drew", name)
		}
	}
	if _, err := os.Stat(filepath.Join(wholeRun(t), "throughput-heatmap.svg")); err == nil {
		t.Error("a run of one key drew a heat map")
	}
}

func TestPlotsFlagsChooseTheFigure(t *testing.T) {
	run := sweptRun(t)
	out := filepath.Join(t.TempDir(), "one.svg")
	for flags, want := range map[string][]string{
		"":                                 {">shared_buffers = 16MB<"},
		"--overlay variant":                {">HEAD: the hand under a spinlock<"},
		"--overlay scale":                  {">scale = 1000<", ">shared_buffers = 16MB, patch<"},
		"--x scale --overlay clients":      {">1 client<", ">8 clients<"},
		"--kind heatmap --relative":        {">tps, change against HEAD<", ">patch, 8 clients<"},
		"--x clients --y scale":            {">clients<", ">workload.scale<", ">shared_buffers = 64MB, HEAD<"},
		"--y variant --metric p99":         {">variant<", ">99th percentile latency (ms)<"},
		"--kind heatmap --where scale=100": {">clients<", ">postgres.shared_buffers<"},
	} {
		mustInvoke(t, append([]string{"plot", run, "--out", out}, strings.Fields(flags)...)...)
		expectIn(t, readTestFile(t, out), want...)
	}
	for flags, message := range map[string]string{
		"--overlay clients": "since clients lies along the x axis", "--y ram": "choose from workload.scale,", "--x scale --y scale": "--y cannot be",
		"--kind curves --y scale": "--y is for a heat map", "--kind heatmap --metric time": "no one colour", "--kind pie": "choose from",
		"--kind heatmap --where scale=100 --clients 8 --variant HEAD": "takes two swept keys",
	} {
		invokeWith(t.Context(), formulaModel, append([]string{"plot", run}, strings.Fields(flags)...)...).expect(t, exitBadInput, message)
	}
}
