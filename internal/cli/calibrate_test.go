package cli

import (
	"strings"
	"testing"
)

func TestCalibrateFillsInTheFile(t *testing.T) {
	got := mustInvoke(t, "calibrate", patchScenario)
	before, after, _ := strings.Cut(readTestFile(t, patchScenario), `"50us"`)
	if !strings.HasPrefix(got.stdout, before+`"40.`) || !strings.HasSuffix(got.stdout, after) {
		t.Errorf("want the file with about 40.15us in place of 50us, got:\n%s", got.stdout)
	}
	expectIn(t, got.stderr, "measured 24300")
}
