package explain

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bufsim/bufsim/internal/results"
)

// shifted is a patch that removes one lock, and loses by the convoys behind another.
func shifted() *Explanation {
	before := &Variant{Name: "old", CycleUS: 100, Figures: results.Figures{Throughput: 1000, Time: map[string]float64{
		"CPU": 0.6, "Spin:Hand": 0.1, "LWLock:Mapping": 0.1, "Spin:Procs": 0.2,
	}}}
	after := &Variant{Name: "new", CycleUS: 125, Figures: results.Figures{Throughput: 800, Time: map[string]float64{
		"CPU": 0.48, "LWLock:Mapping": 0.47, "Spin:Freelist": 0.01, "Spin:Procs": 0.04,
	}}}
	after.Chains = []Chain{{[]string{"LWLock:Mapping", "Spin:Freelist"}, BackingOff, 0.376}}
	return &Explanation{
		Unit: "tps", Variants: []*Variant{before, after}, Moved: moves(before, after),
		Change: &results.Change{Ratio: 0.8, CI95: [2]float64{0.75, 0.85}},
	}
}

func TestAShortWaitRanksHighIfLongOnesQueueBehindIt(t *testing.T) {
	var order []string
	for _, w := range bottlenecks(shifted().Variants[1]) {
		order = append(order, w.Bottleneck)
	}
	if diff := cmp.Diff([]string{"Mapping", "Freelist", "Procs"}, order); diff != "" {
		t.Error(diff)
	}
}

func TestVerdictTellsWhatMovedAndWhatMatters(t *testing.T) {
	e := shifted()
	e.Variants[1].WhatIfs = []WhatIf{
		{Bottleneck: "Procs", Share: 0.04, Change: &results.Change{Ratio: 1.001, CI95: [2]float64{0.99, 1.01}}},
		{Bottleneck: "Freelist", Share: 0.01, Change: &results.Change{Ratio: 1.5, CI95: [2]float64{1.4, 1.6}}},
		{Bottleneck: "Mapping", Error: "stalled"},
	}
	verdict := strings.Join(e.verdict(), "\n")
	for _, want := range []string{
		"new is slower than old: -20.0%",
		"removes Spin:Hand (10.0 µs) and cuts Spin:Procs from 20.0 to 5.00 µs; LWLock:Mapping grows from 10.0 to 58.8 µs",
		"80% is behind a holder that is asleep on Spin:Freelist",
		"would gain +50.0% from Freelist.",
		"Procs takes 4.0% of the time, yet freeing it gives +0.1%",
	} {
		if !strings.Contains(verdict, want) {
			t.Errorf("%q is not in:\n%s", want, verdict)
		}
	}

	e.Variants[1].WhatIfs[1].Change.CI95[0] = 0.9
	if verdict := e.verdict()[2]; !strings.Contains(verdict, "raise run.repeats") {
		t.Errorf("with a gain that is not resolved: %s", verdict)
	}

	e.Change.CI95[1] = 1.02
	if verdict := e.verdict()[0]; !strings.Contains(verdict, "cannot be told apart") {
		t.Errorf("with an interval that spans no change: %s", verdict)
	}
}

func TestALockThatIsNoLongerTakenIsNamedThoughItNeverMattered(t *testing.T) {
	e := shifted()
	before, after := e.Variants[0], e.Variants[1]
	before.Time["Spin:Hand"] = 0.0001
	before.Locks = []Lock{{Name: "Spin:Hand", Exclusive: 2}}
	e.Moved = moves(before, after)
	if sentence := e.moveSentence(); !strings.Contains(sentence, "removes Spin:Hand") {
		t.Error(sentence)
	}
	after.Locks = before.Locks
	if sentence := e.moveSentence(); strings.Contains(sentence, "removes") {
		t.Errorf("with the lock still taken: %s", sentence)
	}
}
