package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// enterFolderWith changes to an empty folder, and writes a file there.
func enterFolderWith(t *testing.T, path, text string) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	writeTestFile(t, path, text)
}

// expectKept requires that a command is refused, and has neither touched its input nor made a file beside it.
func expectKept(t *testing.T, input, text, line string) {
	t.Helper()
	before, _ := os.ReadDir(filepath.Dir(input))
	expectRefusal(t, line, "would overwrite this input")
	if after, _ := os.ReadDir(filepath.Dir(input)); readTestFile(t, input) != text || len(after) != len(before) {
		t.Errorf("bufsim %s wrote something", line)
	}
}

// expectKeptByAnyName is expectKept for a command that reads INPUT, and writes the file output.
func expectKeptByAnyName(t *testing.T, text, output, line string) {
	t.Run(line, func(t *testing.T) {
		enterFolderWith(t, output, text)
		absolute, _ := filepath.Abs(output)
		names := []string{output, "./" + output}
		if !strings.Contains(absolute, " ") {
			names = append(names, absolute)
		}
		if os.Symlink(absolute, "soft") == nil { // Windows may not allow it
			names = append(names, "soft")
		}
		if os.Link(output, "hard") == nil {
			names = append(names, "hard")
		}
		for _, name := range names {
			expectKept(t, output, text, strings.ReplaceAll(line, "INPUT", name))
		}
	})
}

func TestNoCommandOverwritesItsInput(t *testing.T) {
	scenario, whole := readTestFile(t, patchScenario), readTestFile(t, wholeRun(t), "results.json")
	out := t.TempDir()
	mustInvoke(t, "run", patchScenario, "--shard", "1/1", "--out", out)
	shard := readTestFile(t, out, "results.json")

	expectKeptByAnyName(t, whole, "a.svg", "plot INPUT --out a.svg")
	expectKeptByAnyName(t, whole, "throughput.png", "plot INPUT")
	expectKeptByAnyName(t, whole, "d/report.html", "plot INPUT --format html --out new/../d")
	expectKeptByAnyName(t, whole, ".a.svg.bufsim-partial", "plot INPUT --out a.svg")
	expectKeptByAnyName(t, shard, "results/patch/results.json", "merge INPUT")
	expectKeptByAnyName(t, shard, "d/results.json", "merge d --out d/")
	expectKeptByAnyName(t, "1\n", "d/miss-ratio.svg", "replay INPUT --out d")
	expectKeptByAnyName(t, scenario, "explain.json", "explain INPUT --set workload.scale=100 --out .")
}

func TestOutputMayGoBesideTheInput(t *testing.T) {
	run := wholeRun(t)
	mustInvoke(t, "plot", run, "--format", "svg")
	mustInvoke(t, "replay", writeTestFile(t, filepath.Join(run, "pages"), "1\n"), "--out", run, "--buffers", "1,2")
}

// expectNoAppending runs a command as if with >> INPUT.
func expectNoAppending(t *testing.T, text, line string) {
	t.Run(line, func(t *testing.T) {
		enterFolderWith(t, "INPUT", text)
		stdout, err := os.OpenFile("INPUT", os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer stdout.Close()
		var stderr strings.Builder
		status := bufsim(t.Context(), &environment{stdout: stdout, stderr: &stderr, model: formulaModel}, strings.Fields(line))
		invocation{status, "", stderr.String()}.expect(t, exitBadInput, "standard output goes to this input")
		if readTestFile(t, "INPUT") != text {
			t.Error("the input has changed")
		}
	})
}

func TestStandardOutputMayNotGoToTheInput(t *testing.T) {
	expectNoAppending(t, "1\n", "replay INPUT")
	expectNoAppending(t, readTestFile(t, wholeRun(t), "results.json"), "plot INPUT")
}

func TestHugeResultsAreRefusedWithTheLimit(t *testing.T) {
	enterFolderWith(t, "big.json", "")
	if err := os.Truncate("big.json", 1<<30); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, "plot big.json", "limit")
	expectRefusal(t, "merge big.json", "limit")
}
