package keys

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// Reference writes the tables of docs/reference/keys.md. defaultOf fills the column of defaults, except in the entries of lists.
func (r *Reader) Reference(defaultOf func(*Key) string) string {
	page := ""
	for _, table := range r.Keys.TopTables() {
		page += r.referenceSection("## `["+table+"]`", r.Keys, table+".", defaultOf)
	}
	return page
}

// referenceSection writes the keys that start with prefix, then those of each list of tables among them.
func (r *Reader) referenceSection(heading string, keys *Table, prefix string, defaultOf func(*Key) string) string {
	section, lists := "\n"+heading+"\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", ""
	for _, k := range keys.keys {
		name, inSection := strings.CutPrefix(k.Name, prefix)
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
			lists += r.referenceSection("### `[["+k.Name+"]]`", k.entry, k.entry.prefix, r.entryDefault)
		}
	}
	return section + lists
}

// unitList matches the units, which the head of the page gives once.
var unitList = regexp.MustCompile(` \(units [^)]*\)`)

func (r *Reader) entryDefault(k *Key) string {
	switch {
	case k.fallback == nil && k.typ.Kind() != reflect.Map:
		return "required"
	case k.fallback == nil || *k.fallback == "":
		return "none"
	}
	return "`" + k.Spell(r.tagDefault(k).Value) + "`"
}
