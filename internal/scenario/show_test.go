package scenario

import (
	"flag"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func wantSameAfterShow(t failer, s *Scenario) {
	t.Helper()
	shown := s.TOML()
	again, err := Parse(bundled, "shown.toml", []byte(shown), plan.Overrides{})
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, shown)
	}
	samePoints := slices.EqualFunc(again.Points, s.Points, func(a, b Point) bool { return reflect.DeepEqual(visible(a), visible(b)) })
	if !samePoints || !reflect.DeepEqual(again.Variants, s.Variants) || again.Title != s.Title {
		t.Fatalf("this is another scenario:\n%s", shown)
	}
}

func TestShowKeepsTheFileAndIsStable(t *testing.T) {
	shown := parse(t, patchTest, plan.Overrides{}).TOML()
	for line := range strings.Lines(patchTest + "# clock_hand = \"lwlock\"\n") {
		if !strings.Contains(shown, line) {
			t.Errorf("the line %q is missing", line)
		}
	}
	wantEqual(t, "shown twice", parse(t, shown, plan.Overrides{}).TOML(), shown)
}

func TestShownKeysCanBeUncommented(t *testing.T) {
	commented := regexp.MustCompile(`(?m)^# ([a-z0-9_.]+ = |  \{|\]$)`)
	for _, text := range []string{"", "machine.cores = 4\n[run]\nseed = 2", "[postgres]\nrelease = 9.3"} {
		s := parse(t, text, plan.Overrides{})
		full := parse(t, commented.ReplaceAllString(s.TOML(), "$1"), plan.Overrides{})
		wantEqual(t, "points", full.Points, s.Points)
		if user := full.firstSettings(); !user.Mentions("machine.disk.preset") || !user.Mentions("workload.table") {
			t.Errorf("keys are missing from:\n%s", s.TOML())
		}
	}
}

func TestEveryBundledScenarioSurvivesShow(t *testing.T) {
	for _, folder := range scenarioFolders {
		for _, name := range bundled.Names(folder) {
			s, err := Load(bundled, name, plan.Overrides{})
			if err != nil {
				t.Fatal(err)
			}
			wantSameAfterShow(t, s)
		}
	}
}

// anyValue draws a value within a key's range, spelled as --set takes it.
func anyValue(t *rapid.T, k *keys.Key) string {
	_, low, high, isNumber := keys.Numeric(settings.Point{Setup: &bundledSetup}, k.Name)
	switch choices := bundled.Reader().Choices(k); {
	case k.ZeroWord() != "" && rapid.Bool().Draw(t, "zero"):
		return k.ZeroWord()
	case len(choices) > 0:
		return rapid.SampledFrom(choices).Draw(t, k.Name)
	case k.Zero().Value.Kind() == reflect.Bool:
		return rapid.SampledFrom([]string{"on", "false"}).Draw(t, k.Name)
	case isNumber:
		return keys.Spell(k.Name, rapid.Float64Range(low, high).Draw(t, k.Name))
	}
	return k.Spell(k.Of(&bundledSetup))
}

var bundledSetup = func() settings.Setup {
	s, err := Parse(bundled, "", nil, plan.Overrides{})
	if err != nil {
		panic(err)
	}
	return *s.Points[0].Setup
}()

func TestShowGivesTheSamePoints(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	layouts := []string{
		patchTest,
		"",
		"machine.cores = 4 # few\npostgres = { release = 9.6 }\nrun = {}\n[Workload]",
		"[[workload.table]]\nname = 't'\nrows = 5000\n[[workload.transaction]]\nstatements = [{ select = 't' }]",
		"[sweep]\nmachine.smt_throughput = [[1, 1.2], [1, 1.5]]\n[[measured]]\nwhere.machine.smt_throughput = [1, 1.5]\nclients = 1\nruns = 7",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(layouts).Draw(t, "layout")
		if text != patchTest {
			text = "title = " + document.Quote(rapid.String().Draw(t, "title")) + "\n" + text
		}
		o := plan.Overrides{Clients: rapid.SliceOfN(rapid.IntRange(1, 40), 0, 2).Draw(t, "clients")}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(keys.Setup.Names()), 0, 4).Draw(t, "keys") {
			k := keys.Setup.Find(name)
			value := anyValue(t, k)
			if !k.TakesList() && rapid.IntRange(0, 5).Draw(t, "sweep") == 5 {
				value = fmt.Sprintf("[%s, %s]", value, anyValue(t, k))
			}
			o.Set = append(o.Set, name+"="+value)
		}
		s, err := Parse(bundled, "test.toml", []byte(text), o)
		if err != nil {
			t.Skip(err) // a senseless mix
		}
		wantSameAfterShow(t, s)
	})
}

func TestWithEditsInPlace(t *testing.T) {
	for before, after := range map[string]string{
		"[workload]\nscale = 5   # assumed\n":             "[workload]\nscale = 7   # assumed\n",
		"[Workload] # w\nscatter = true\n\n# next\n[run]": "[Workload] # w\nscatter = true\nscale = 7\n\n# next\n[run]",
		"[workload]":                       "[workload]\nscale = 7\n",
		"clients = 1":                      "clients = 1\n\n[workload]\nscale = 7\n",
		"workload.scatter = true\n[run]\n": "workload.scatter = true\nworkload.scale = 7\n[run]\n",
		"workload = { scatter = true }":    "workload = { scatter = true, scale = 7 }",
		"workload = {}":                    "workload = { scale = 7 }",
		"\"workload.scale\" = 5":           "\"workload.scale\" = 7",
		"[[variant]]\nname = 'v'\nworkload.scatter = true": "[[variant]]\nname = 'v'\nworkload.scatter = true\n\n[workload]\nscale = 7\n",
	} {
		s, err := parse(t, before, plan.Overrides{}).With(map[string]string{"workload.scale": "7"})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "text", s.Text(), after)
		wantEqual(t, "scale", s.Points[0].Workload.Scale, 7)
	}
}

func TestWithKeepsTheFlagsButBeatsThem(t *testing.T) {
	s := parse(t, "[workload]\n", plan.Overrides{Set: []string{"workload.scale=5", "workload.scatter=on"}, Clients: []int{3}})
	changed, err := s.With(map[string]string{"workload.scale": "7"})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "text", changed.Text(), "[workload]\nscale = 7\nscatter = true\n")
	wantEqual(t, "scale and clients", []int{changed.Points[0].Workload.Scale, changed.Points[0].Clients}, []int{7, 3})
	wantEqual(t, "the original", s.Text(), "[workload]\nscale = 5\nscatter = true\n")

	_, err = s.With(map[string]string{"workload.scale": "0"})
	wantError(t, err, "workload.scale must be a whole number from 1")
}

func TestNumericAndSpell(t *testing.T) {
	const cpu = "workload.cpu_per_transaction"
	point := parse(t, cpu+" = '45us'", plan.Overrides{}).Points[0].Point
	value, low, high, _ := keys.Numeric(point, cpu)
	wantEqual(t, "value", value, float64(45*sim.Microsecond))
	wantEqual(t, "spellings",
		[]string{
			keys.Spell(cpu, value/7), keys.Spell(cpu, low/2), keys.Spell(cpu, high*2), keys.Spell("machine.speed", 1.23456),
			keys.Spell("workload.scale", 12.6), keys.Spell("postgres.shared_buffers", 200_000),
		},
		[]string{"6.429us", "1us", "100s", "1.235", "13", "1.526GB"})
	if _, _, _, ok := keys.Numeric(point, "postgres.policy"); ok {
		t.Error("a policy is numeric")
	}
}

func TestWithTurnsADisksNameIntoATable(t *testing.T) {
	s, err := parse(t, "machine.disk = 'nvme' # stated", plan.Overrides{}).With(map[string]string{"machine.disk.latency": "5ms"})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "text", s.Text(), `machine.disk = { preset = 'nvme', latency = "5ms" } # stated`)
	wantEqual(t, "latency", s.Points[0].Machine.Disk.Latency, 5*sim.Millisecond)
	wantEqual(t, "the WAL's disk", s.Resolved()["machine"].(map[string]any)["wal_disk"], "same")
}
