package cli

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestProbeRefusesMistakes(t *testing.T) {
	expectRefusal(t, "probe mine.toml", "send that to a file with >")
	expectRefusal(t, "probe --duration 1s", "from 5s to 1h")
}

func TestProbePrintsAScenarioOrSaysThatItNeedsLinux(t *testing.T) {
	got := invokeLine(t, "probe --duration 5s")
	if runtime.GOOS != "linux" {
		got.expect(t, exitFailed, "needs Linux")
		return
	}
	got.expect(t, exitDone)
	for line := range strings.Lines(got.stderr) {
		if !strings.HasPrefix(line, "warning: ") {
			t.Errorf("standard error has %q", line)
		}
	}
	mustInvoke(t, "run", writeTestFile(t, filepath.Join(t.TempDir(), "host.toml"), got.stdout), "--out", t.TempDir())
}

func TestAnInterruptedProbeLeavesNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("probe needs Linux")
	}
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	got := invokeWith(ctx, formulaModel, "probe", "--duration", "1h")
	got.expect(t, exitInterrupted)
	if files, err := os.ReadDir(folder); err != nil || len(files) > 0 || got.stdout != "" {
		t.Errorf("it left %v (%v), and printed %q", files, err, got.stdout)
	}
}
