package cli

import (
	"slices"
	"testing"
)

func TestReproduceScores(t *testing.T) {
	out := t.TempDir()
	model, begun := counted(nil)
	got := invokeWith(t.Context(), model, "reproduce", patchScenario, "--out", out)
	got.expect(t, exitDone)
	expectGolden(t, "scorecard.txt", got.stdout)
	expectGolden(t, "scorecard.csv", readTestFile(t, out, "scorecard.csv"))
	expectGolden(t, "scorecard.json", readTestFile(t, out, "scorecard.json"))
	expectIn(t, readTestFile(t, out, "scorecard.md"), "| HEAD ")
	expectIn(t, readTestFile(t, out, "scorecard.svg"), "Simulated against measured")
	expectIn(t, readTestFile(t, out, "patch.svg"), "measured")
	if begun.Load() != 12 {
		t.Errorf("simulated %d points, want all 12, for whole curves", begun.Load())
	}
	if mails := bundledMails(); !slices.Contains(mails, "lockless-clock-2014") || slices.Contains(mails, "designs-x86") {
		t.Errorf("the bundled mails are %v", mails)
	}
}

func TestReproduceAllAddsTheCurves(t *testing.T) {
	quick, err := quickCurves()
	if err != nil || len(quick) == 0 {
		t.Fatal(quick, err)
	}
	for _, name := range quick {
		if !slices.Contains(catalogNames("curve", ""), name) || slices.Contains(bundledMails(), name) {
			t.Errorf("%s is not a curve", name)
		}
	}
	expectIn(t, mustInvoke(t, "reproduce", "--quick", "--out", t.TempDir()).stdout, "i5-star10", "with calibration")
	expectRefusal(t, "reproduce --all --quick", "only one of")
	expectRefusal(t, "reproduce --all designs-x86", "only one of")
}
