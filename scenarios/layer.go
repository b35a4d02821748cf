package scenarios

import (
	_ "embed"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// reader turns documents into checked values, and collects what is wrong with them.
type reader struct {
	library     *library
	mistakes    remarks
	warnings    remarks
	tagDefaults map[*key]setting

	// doubtful holds the keys, and whole tables, whose values were refused.
	// Complaints about combinations with them would only mislead.
	doubtful map[string]bool
}

func newReader(l *library) *reader {
	return &reader{library: l, tagDefaults: map[*key]setting{}, doubtful: map[string]bool{}}
}

// setting is a key with a checked value.
type setting struct {
	key     *key
	value   reflect.Value // not valid if what was written was refused
	written *node
}

// layer is the settings from one source, such as a preset or a variant.
type layer []setting

// find returns the last setting of a key, which is the one that holds.
func (l layer) find(name string) *setting {
	for i := len(l) - 1; i >= 0; i-- {
		if l[i].key.name == name {
			return &l[i]
		}
	}
	return nil
}

func (l layer) mentions(name string) bool { return l.find(name) != nil }

func (l layer) applyTo(target reflect.Value) {
	for _, s := range l {
		if s.value.IsValid() {
			s.key.set(target, s.value)
		}
	}
}

// layer reads the entries of a table whose keys all start with prefix.
func (r *reader) layer(keys *keyTable, prefix string, entries []*node) (l layer, ok bool) {
	ok = true
	known := r.eachKey(keys, prefix, entries, func(k *key, n *node) {
		s := r.setting(k, n)
		ok = ok && s.value.IsValid()
		l = append(l, s)
	})
	return l, ok && known
}

func (r *reader) setting(k *key, n *node) setting {
	value, ok := r.value(k, n)
	if ok {
		return setting{k, value, n}
	}
	r.doubtful[k.name] = true
	if k.presets != "" || k.entry != nil {
		r.doubtful[topTable(k.name)] = true
	}
	return setting{key: k, written: n}
}

// eachKey calls visit for each key among the entries, whether it is written as
// a.b, as "a.b" or as b in a table a. It tells whether all were sound.
func (r *reader) eachKey(keys *keyTable, prefix string, entries []*node, visit func(*key, *node)) bool {
	seen, sound := map[string]*node{}, true
	var walk func(prefix string, entries []*node)
	walk = func(prefix string, entries []*node) {
		for _, n := range entries {
			name := prefix + strings.ToLower(n.name)
			k := keys.find(name)
			switch {
			case n.isTable() && keys.groups[name]:
				walk(name+".", n.children)
			case k == nil:
				sound = r.unknownKey(keys, name, n) && sound
			case seen[k.name] != nil:
				r.mistakes.add(n.at, "%s is already set on line %d", excerpt(k.name), seen[k.name].at.line)
				sound = false
			default:
				seen[k.name] = n
				visit(k, n)
			}
		}
	}
	walk(prefix, entries)
	return sound
}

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
