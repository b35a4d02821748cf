package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

func TestAPlainRunSuggestsTheEnsembleWhereALockDecides(t *testing.T) {
	const suggestion = "the change hangs on Spin:BufferStrategy"
	expectIn(t, mustInvoke(t, "run", patchScenario, "--out", t.TempDir()).stderr, suggestion, "--ensemble")
	if calm := mustInvoke(t, "run", patchScenario, "--clients", "1,8", "--out", t.TempDir()); strings.Contains(calm.stderr, suggestion) {
		t.Errorf("calm points got the suggestion:\n%s", calm.stderr)
	}
}

func TestTheEnsembleNamesTheConstantThatTipsAChange(t *testing.T) {
	s, err := scenarios.Load(patchScenario, scenarios.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	usual := s.Points[0].Machine.Retention
	// At scale 1000 the patch gains only with the preset's own retention.
	model, _ := counted(func(_ int32, p settings.Point, f *results.Figures) (err error) {
		if p.Workload.Scale == 1000 && p.Machine.Retention != usual {
			setup := *p.Setup
			setup.Postgres.ClockHand, p.Setup = settings.HandSpinlock, &setup
			*f, err = formula(t.Context(), p)
		}
		return err
	})
	out := t.TempDir()
	got := invokeWith(t.Context(), model, "run", patchScenario, "--clients", "64", "--ensemble", "4", "--out", out)
	got.expect(t, exitDone, "workload.scale=1000, 64 clients: the change is fragile", "machine.retention decides it: +0.0% with")
	file, err := results.Read(out)
	if err != nil {
		t.Fatal(err)
	}
	if stable, fragile := file.Points[1].Change.Verdict, file.Points[3].Change.Verdict; stable != results.Gain || fragile != results.Fragile {
		t.Errorf("the verdicts are %q and %q", stable, fragile)
	}
}

func TestShardsGiveTheSameVerdicts(t *testing.T) {
	whole, merged, shards := t.TempDir(), t.TempDir(), t.TempDir()
	mustInvoke(t, "run", patchScenario, "--ensemble", "2", "--out", whole)
	args := []string{"merge", "--out", merged}
	for _, index := range []string{"1", "2", "3"} {
		args = append(args, filepath.Join(shards, index))
		mustInvoke(t, "run", patchScenario, "--ensemble", "2", "--shard", index+"/3", "--out", args[len(args)-1])
	}
	mustInvoke(t, args...)
	expectSameFiles(t, whole, merged)
}

func TestTheEnsembleJudgesASweepOfOneVariant(t *testing.T) {
	got := mustInvoke(t, "run", patchScenario, "--variant", "patch", "--clients", "1", "--ensemble", "2", "--out", t.TempDir())
	expectIn(t, got.stdout, "verdict", "loss")
	expectRefusal(t, "run "+patchScenario+" --variant patch --ensemble 2", "there are none")
	expectRefusal(t, "run "+patchScenario+" --ensemble 0", "from 1 to 100")
}

func TestVariantsThatDifferInWhatIsNotSimulatedSaySo(t *testing.T) {
	scenario := writeTestFile(t, filepath.Join(t.TempDir(), "memory.toml"),
		"clients = 4\n[[variant]]\nname = 'small'\n[[variant]]\nname = 'large'\npostgres.work_mem = '1GB'\n")
	expectIn(t, mustInvoke(t, "run", scenario, "--out", t.TempDir()).stdout, "not simulated", "what bufsim leaves out")
}

func TestEveryOutputNamesWhatWasSimulated(t *testing.T) {
	out := t.TempDir()
	texts := []string{mustInvoke(t, "run", patchScenario, "--out", out).stdout, mustInvoke(t, "run", patchScenario, "--format", "markdown", "--out", out).stdout}
	for _, name := range []string{"results.json", "throughput.svg", "report.html"} {
		texts = append(texts, readTestFile(t, out, name))
	}
	for _, text := range texts {
		expectIn(t, text, "x86-16", "9.4", "select-only", "128MB", results.Version())
	}
}
