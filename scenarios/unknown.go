package scenarios

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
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
func (r *reader) unknownKey(keys *keyTable, name string, n *node) (harmless bool) {
	group, last := splitName(name)
	switch {
	case group == "postgres" && isPostgresSetting(last):
		r.warnings.add(n.at, "%s is a PostgreSQL setting that the model ignores", name)
		return true
	case keys.groups[name]:
		r.mistakes.add(n.at, "%s must be a table of keys, not %s%s", name, n, presetHint(keys, name, n))
	case r.mistakes.full():
		r.mistakes.dropped++ // spare the search for a hint
	case group == policyOptionsKey:
		r.mistakes.add(n.at, "no policy has the option %s%s", excerpt(last), alternatives(last, optionNames()))
	default:
		r.mistakes.add(n.at, "unknown key %s%s", excerpt(name), keyHint(keys, name))
	}
	return false
}

func presetHint(keys *keyTable, table string, n *node) string {
	for _, k := range keys.keys {
		if group, _ := splitName(k.name); group == table && k.presets != "" && n.scalar != nil {
			return " (did you mean " + k.name + " = " + n.String() + "?)"
		}
	}
	return ""
}

// keyHint guesses which key an unknown name was meant for.
func keyHint(keys *keyTable, name string) string {
	group, last := splitName(name)
	var siblings, others, otherNames []string
	for _, full := range slices.Concat(keys.names(), keys.groupNames()) {
		if inGroup, short := splitName(full); inGroup == group {
			siblings = append(siblings, short)
		} else {
			others, otherNames = append(others, short), append(otherNames, full)
		}
	}
	if keys.prefix == "" && group == "" {
		siblings = append(siblings, scenarioKeys...)
	}
	switch misplaced := slices.Index(others, last); {
	case misplaced >= 0:
		return " (did you mean " + otherNames[misplaced] + "?)"
	case keys.prefix == "" && slices.Contains(scenarioKeys, last):
		return " (" + last + " belongs at the top of the file, before the first table)"
	case group == "" && isPostgresSetting(last):
		return " (PostgreSQL's settings belong under [postgres])"
	}
	if guess := nearest(last, siblings); guess != "" {
		return " (did you mean " + guess + "?)"
	}
	if guess := nearest(last, others); guess != "" {
		return " (did you mean " + otherNames[slices.Index(others, guess)] + "?)"
	}
	if guess := nearest(last, postgresSettings()); guess != "" && group == "postgres" {
		return " (did you mean " + guess + "?)"
	}
	if keys.prefix != "" {
		return "; choose from " + strings.Join(siblings, ", ")
	}
	return "; bufsim show lists the keys"
}

// groupNames returns the names of the tables, in a fixed order.
func (t *keyTable) groupNames() []string {
	var names []string
	for _, k := range t.keys {
		if group, _ := splitName(k.name); t.groups[group] && !slices.Contains(names, group) {
			names = append(names, group)
		}
	}
	return names
}
