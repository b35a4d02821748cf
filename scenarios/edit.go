package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// With returns the same scenario with these keys set in the file's own tables.
// Values are spelled as for --set, and replace a --set of the same key.
func (s *Scenario) With(values map[string]string) (*Scenario, error) {
	r := newReader(bundled)
	text, o := s.text, s.overrides
	for _, name := range slices.Sorted(maps.Keys(values)) {
		written := looseValue(place{source: "new value"}, values[name], false)
		written.name = name
		changes, _ := r.layer(bundled.keys, "", []*node{written})
		if err := r.mistakes.err(); err != nil {
			return nil, err
		}
		for _, change := range changes {
			if change.key.entry != nil {
				return nil, fmt.Errorf("%s is a list of tables, not a single value", change.key.name)
			}
			text = writeSetting(text, change)
			o.Set = slices.DeleteFunc(slices.Clone(o.Set), func(assignment string) bool {
				flagged, _, _ := cutAssignment(assignment)
				return flagged == change.key.name
			})
		}
	}
	return Parse(s.plan.at.source, []byte(text), o)
}

// Text returns the file's text, comments and all, with the values from With,
// --set and --seed written into it. Its clients, variants and sweep are the file's.
func (s *Scenario) Text() string {
	text := s.text
	for _, flag := range s.plan.flags {
		if flag.key.entry != nil {
			return s.rewritten() // [[tables]] are no single value to replace
		}
		text = writeSetting(text, flag)
	}
	return text
}

// writeSetting replaces a key's value in a sound scenario's tables, or adds the key.
func writeSetting(text string, s setting) string {
	r := newReader(bundled)
	root := parseDocument("", text, &r.mistakes)
	if root == nil {
		return text // earlier changes took it over a limit
	}
	_, entries := r.separate(root, scenarioKeys...)
	own, _ := r.layer(bundled.keys, "", entries)
	name, value := s.key.name, s.spelling()
	group, last := splitName(name)

	if old := own.find(name); old != nil {
		return text[:old.written.start] + value + text[old.written.end:]
	}
	if part := own.find(group + ".preset"); part != nil && !strings.HasSuffix(strings.ToLower(part.written.name), "preset") {
		// A part written as a bare name has to become a table to take another key.
		start, end := part.written.start, part.written.end
		return text[:start] + "{ preset = " + text[start:end] + ", " + last + " = " + value + " }" + text[end:]
	}
	table, rest := homeOf(root, name)
	if table == nil {
		return withLineEnd(text) + "\n[" + topTable(name) + "]\n" + spellPath(rest) + " = " + value + "\n"
	}
	entry := table.table.prefix + spellPath(rest) + " = " + value
	tail := table.table.tail
	switch {
	case !table.table.inline:
		tail = endOfLine(text, tail)
		return withLineEnd(text[:tail]) + entry + "\n" + text[tail:]
	case len(table.children) > 0:
		return text[:tail] + ", " + entry + text[tail:]
	}
	return text[:tail] + " " + entry + " " + text[tail:]
}

// spelling writes a setting's value as TOML, in the unit that it was given in.
func (s setting) spelling() string {
	proper := s.key.plain(s.value)
	if _, hasUnit := proper.(string); hasUnit && isNumber(s.key.typ) {
		if given, isText := s.written.scalar.(string); isText {
			return quote(given)
		}
	}
	return spellTOML(proper)
}

// homeOf returns the innermost table of the text in which a key can be written,
// and the key's name within it. It returns no table if a new one is needed.
func homeOf(root *node, name string) (home *node, rest string) {
	_, rest, _ = strings.Cut(name, ".")
	for table := root; ; {
		part, inner, dotted := strings.Cut(name, ".")
		if table = table.child(part); !dotted || table == nil || !table.isTable() {
			return home, rest
		}
		if name = inner; table.table.tail > 0 {
			home, rest = table, inner
		}
	}
}

func withLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
