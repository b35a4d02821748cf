package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// With returns the same scenario with these keys set in the file's own tables.
// Values are spelled as for --set, and replace a --set of the same key.
func (s *Scenario) With(values map[string]string) (*Scenario, error) {
	r := s.library.Reader()
	text, o := s.text, s.overrides
	for _, name := range slices.Sorted(maps.Keys(values)) {
		written := document.Loose(remark.Place{Source: "new value"}, values[name], false)
		written.Name = name
		changes, _ := r.Layer("", []*document.Node{written})
		if err := r.Mistakes.Err(); err != nil {
			return nil, err
		}
		for _, change := range changes {
			if change.Key.TakesTables() {
				return nil, fmt.Errorf("%s is a list of tables, not a single value", change.Key.Name)
			}
			text = s.writeSetting(text, change)
			o = plan.WithoutKey(o, change.Key.Name)
		}
	}
	return Parse(s.library, s.plan.At.Source, []byte(text), o)
}

// Text returns the file's text, comments and all, with the values from With,
// --set and --seed written into it. Its clients, variants and sweep are the file's.
func (s *Scenario) Text() string {
	text := s.text
	for _, flag := range s.plan.Flags {
		if flag.Key.TakesTables() {
			return s.rewritten() // [[tables]] are no single value to replace
		}
		text = s.writeSetting(text, flag)
	}
	return text
}

// writeSetting replaces a key's value in a sound scenario's tables, or adds the key.
func (s *Scenario) writeSetting(text string, change keys.Setting) string {
	r := s.library.Reader()
	root := document.Parse("", text, &r.Mistakes)
	if root == nil {
		return text // earlier changes took it over a limit
	}
	_, entries := r.Separate(root, keys.OwnNames...)
	own, _ := r.Layer("", entries)
	name, value := change.Key.Name, change.Spelling()
	group, last := keys.SplitName(name)

	if old := own.Find(name); old != nil {
		return old.Written.Replace(text, value)
	}
	if part := own.Find(group + ".preset"); part != nil && !strings.HasSuffix(strings.ToLower(part.Written.Name), "preset") {
		// A part written as a bare name has to become a table to take another key.
		return part.Written.Replace(text, "{ preset = "+part.Written.In(text)+", "+last+" = "+value+" }")
	}
	return document.AddKey(root, text, name, value)
}
