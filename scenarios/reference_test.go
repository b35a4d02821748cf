package scenarios

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

const referenceHead = `# Scenario keys

Every key of ` + "`[machine]`, `[postgres]`, `[workload]` and `[run]`" + `. [scenarios.md](scenarios.md) explains the rest of a
scenario. The page is generated from the struct tags in ` + "`internal/settings` by `go test ./scenarios -update`" + `.

A default is the value in a scenario that sets nothing. One marked † comes from the default machine, disk, release
or workload, and changes with that choice; ` + "`bufsim show`" + ` prints the values for a given scenario.

Sizes take the units B, kB, MB, GB and TB, in powers of 1024. Times take ns, us, ms, s, min, h and d.
`

func TestKeyReferenceIsCurrent(t *testing.T) {
	s := parse(t, "", Overrides{})
	general, err := bundled.defaults()
	if err != nil {
		t.Fatal(err)
	}
	defaults, err := bundled.under(nil)
	if err != nil {
		t.Fatal(err)
	}
	page := referenceHead
	for _, table := range topTables() {
		page += referenceSection("## `["+table+"]`", bundled.keys, table+".", func(k *key) string {
			text := "`" + k.spell(s.firstValue(k)) + "`"
			if k.entry != nil || k.isAbsent(fieldsOf(s.Points[0].Setup)) {
				text = "the preset's"
			} else if group, _ := splitName(k.name); defaults[len(general.settings):].mentions(k.name) || (k.index != nil && group != table) {
				text += " †"
			}
			return text
		})
	}
	wantGolden(t, "../docs/keys.md", page)
}

// referenceSection writes the keys that start with prefix, then those of each list of tables among them.
func referenceSection(heading string, keys *keyTable, prefix string, defaultOf func(*key) string) string {
	section, lists := "\n"+heading+"\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", ""
	for _, k := range keys.keys {
		name, inSection := strings.CutPrefix(k.name, prefix)
		if !inSection {
			continue
		}
		kind := unitList.ReplaceAllString(k.expected(), "")
		if _, bare, ok := strings.Cut(k.unitHint(), "; "); ok {
			kind += "; " + bare
		}
		if isList(k.typ) {
			kind = "a list, each " + kind
		}
		section += fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, kind, defaultOf(k), strings.ReplaceAll(k.help, "|", `\|`))
		if k.entry != nil {
			lists += referenceSection("### `[["+k.name+"]]`", k.entry, k.entry.prefix, entryDefault)
		}
	}
	return section + lists
}

// unitList matches the units, which the head of the page gives once.
var unitList = regexp.MustCompile(` \(units [^)]*\)`)

func entryDefault(k *key) string {
	switch {
	case k.fallback == nil && k.typ.Kind() != reflect.Map:
		return "required"
	case k.fallback == nil || *k.fallback == "":
		return "none"
	}
	return "`" + k.spell(newReader(bundled).tagDefault(k).value) + "`"
}

func TestEveryKeyHasHelp(t *testing.T) {
	var check func(keys *keyTable)
	check = func(keys *keyTable) {
		for _, k := range keys.keys {
			if k.help == "" {
				t.Errorf("%s has no help tag", k.name)
			}
			if k.entry != nil {
				check(k.entry)
			}
		}
	}
	check(bundled.keys)
}

func TestTheManualsExamplesRun(t *testing.T) {
	manual, err := os.ReadFile("../docs/scenarios.md")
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
