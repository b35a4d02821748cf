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

Every key of ` + "`[machine]`, `[postgres]`, `[workload]` and `[run]`" + `. [How to write a scenario](../how-to/write-a-scenario.md) explains the rest.
The page is generated from the struct tags in ` + "`internal/settings` by `go test ./scenarios -update`" + `.

A default is the value in a scenario that sets nothing. One marked † comes from the default machine, disk, release
or workload, and changes with that choice; ` + "`bufsim show`" + ` prints the values for a given scenario.

Sizes take the units B, kB, MB, GB and TB, in powers of 1024. Times take ns, us, ms, s, min, h and d.
`

func TestKeyReferenceIsCurrent(t *testing.T) {
	setup, defaults := parse(t, "", Overrides{}).Points[0].Setup, defaultsUnder(t, "")
	general, err := bundled.Defaults()
	if err != nil {
		t.Fatal(err)
	}
	page := referenceHead + bundled.Reader().Reference(func(k *keys.Key) string {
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
