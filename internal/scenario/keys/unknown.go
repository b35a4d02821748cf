package keys

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

//go:embed postgres_settings.txt
var postgresSettingsFile string

var postgresSettings = sync.OnceValue(func() []string {
	var names []string
	for line := range strings.Lines(postgresSettingsFile) {
		if !strings.HasPrefix(line, "#") {
			names = append(names, strings.Fields(line)...)
		}
	}
	slices.Sort(names)
	return names
})

func isPostgresSetting(name string) bool {
	_, found := slices.BinarySearch(postgresSettings(), name)
	return found
}

// unknownKey reports a name that is no key, and tells whether it is harmless.
func (r *Reader) unknownKey(keys *Table, name string, n *document.Node) (harmless bool) {
	group, last := SplitName(name)
	switch {
	case group == "postgres" && isPostgresSetting(last):
		r.Warnings.Add(n.At, "%s is a PostgreSQL setting that the model ignores", name)
		return true
	case keys.groups[name]:
		r.Mistakes.Add(n.At, "%s must be a table of keys, not %s%s", name, n, presetHint(keys, name, n))
	case r.Mistakes.Full():
		r.Mistakes.Skip() // spare the search for a hint
	case group == PolicyOptions:
		r.Mistakes.Add(n.At, "no policy has the option %s%s", remark.Excerpt(last), remark.Alternatives(last, OptionNames()))
	default:
		r.Mistakes.Add(n.At, "unknown key %s%s", remark.Excerpt(name), keys.Hint(name))
	}
	return false
}

func presetHint(keys *Table, table string, n *document.Node) string {
	for _, k := range keys.keys {
		if group, _ := SplitName(k.Name); group == table && k.Presets != "" && n.Scalar != nil {
			return " (did you mean " + k.Name + " = " + n.String() + "?)"
		}
	}
	return ""
}

// Hint guesses which key an unknown name was meant for.
func (t *Table) Hint(name string) string {
	group, last := SplitName(name)
	var siblings, others, otherNames []string
	for _, full := range slices.Concat(t.Names(), t.groupNames()) {
		if inGroup, short := SplitName(full); inGroup == group {
			siblings = append(siblings, short)
		} else {
			others, otherNames = append(others, short), append(otherNames, full)
		}
	}
	if t.prefix == "" && group == "" {
		siblings = append(siblings, OwnNames...)
	}
	switch misplaced := slices.Index(others, last); {
	case misplaced >= 0:
		return " (did you mean " + otherNames[misplaced] + "?)"
	case t.prefix == "" && slices.Contains(OwnNames, last):
		return " (" + last + " belongs at the top of the file, before the first table)"
	case group == "" && isPostgresSetting(last):
		return " (PostgreSQL's settings belong under [postgres])"
	}
	if guess := remark.Nearest(last, siblings); guess != "" {
		return " (did you mean " + guess + "?)"
	}
	if guess := remark.Nearest(last, others); guess != "" {
		return " (did you mean " + otherNames[slices.Index(others, guess)] + "?)"
	}
	if guess := remark.Nearest(last, postgresSettings()); guess != "" && group == "postgres" {
		return " (did you mean " + guess + "?)"
	}
	if t.prefix != "" {
		return "; choose from " + strings.Join(siblings, ", ")
	}
	return "; bufsim show lists the keys"
}
