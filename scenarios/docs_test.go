package scenarios

import (
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/bufsim/bufsim/internal/scenario/keys"
)

var update = flag.Bool("update", false, "rewrite docs/reference/keys.md")

const referenceHead = `# Scenario keys

Every key of a scenario file. [How to write a scenario](../how-to/write-a-scenario.md) shows how they go together.
The page is generated from the struct tags in ` + "`internal/settings` by `go test ./scenarios -update`" + `.

A default is the value in a scenario that sets nothing. One marked † comes from the default machine, disk, release
or workload, and changes with that choice; ` + "`bufsim show`" + ` prints the values for a given scenario.

Sizes take the units B, kB, MB, GB and TB, in powers of 1024. Times take ns, us, ms, s, min, h and d.
`

// ownKeys says what each of keys.OwnNames is for.
var ownKeys = map[string]string{
	"title":       "A heading for tables and plots.",
	"description": "Text that is shown below it.",
	"source":      "Who published the measured figures.",
	"clients":     "The client counts to simulate, or else the workload's own.",
	"fit":         "Up to three keys that `bufsim calibrate` may change.",
	"variant":     "Each `[[variant]]` is a design, with a `name`, a `description` and the keys that it changes. The first is the baseline.",
	"sweep":       "`[sweep]` gives some keys a list of values each, and so makes a grid.",
	"measured": "Each `[[measured]]` is a real curve: its `variant`, the swept values `where` it lies, its `clients`, and `throughput` or `runs`. " +
		"`fitted` lists the client counts to [calibrate on](../how-to/match-my-benchmark.md), and `calibration` says that the curve has shaped a machine's constants.",
	"observed": "`[observed]` has [a real server's counts](results.md#observed), which `bufsim import` writes and `run` shows beside its own.",
}

func topLevelKeys(t *testing.T) string {
	table := "\n## At the top of the file\n\n| Key | Meaning |\n|---|---|\n"
	for _, name := range keys.OwnNames {
		if ownKeys[name] == "" {
			t.Errorf("ownKeys lacks %s", name)
		}
		table += "| `" + name + "` | " + ownKeys[name] + " |\n"
	}
	return table
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	setup, defaults := parse(t, "", Overrides{}).Points[0].Setup, defaultsUnder(t, "")
	general, err := bundled.Defaults()
	if err != nil {
		t.Fatal(err)
	}
	page := referenceHead + topLevelKeys(t) + bundled.Reader().Reference(func(k *keys.Key) string {
		if k.TakesTables() || k.IsAbsent(keys.FieldsOf(setup)) {
			return "the preset's"
		}
		value := k.Of(setup)
		if named := defaults.Find(k.Name); !k.HasField() && named != nil {
			value = named.Value
		}
		text := "`" + k.Spell(value) + "`"
		if group, _ := keys.SplitName(k.Name); defaults[len(general.Settings):].Mentions(k.Name) || (k.HasField() && group != keys.TopTable(k.Name)) {
			text += " †"
		}
		return text
	})
	const path = "../docs/reference/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	current, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, path+" is out of date; run go test ./scenarios -update", page, string(current))
}

func TestTheManualsExamplesRun(t *testing.T) {
	manual, err := os.ReadFile("../docs/how-to/write-a-scenario.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		wantEqual(t, "warnings", parse(t, example[1], Overrides{}).Warnings, nil)
	}
}
