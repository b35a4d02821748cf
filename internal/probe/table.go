package probe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

const keyPrefix = "machine."

// table is the [machine] table being written. Only keys that have a mark are printed.
type table struct {
	setup    *settings.Setup
	machine  *settings.Machine // within setup
	subject  string
	marks    map[string]string
	warnings []string
}

// newTable starts from the values of a preset, and of a kernel's era.
func newTable(preset string, release settings.LinuxRelease) (*table, error) {
	scenario, err := parse(fmt.Sprintf("[machine]\npreset = %s\nkernel = %s\n", document.Quote(preset), document.Quote(string(release))))
	if err != nil {
		return nil, err
	}
	setup := *scenario.Points[0].Setup
	return &table{setup: &setup, machine: &setup.Machine, marks: map[string]string{}}, nil
}

func parse(text string) (*scenarios.Scenario, error) {
	return scenarios.Parse("probe", []byte(text), scenarios.Overrides{})
}

// check returns what would keep the table from running.
func (t *table) check() error {
	_, err := parse(t.toml())
	return err
}

func (t *table) measured(key, how string) { t.marks[key] = "measured: " + how }
func (t *table) borrowed(key, why string) { t.marks[key] = "borrowed: " + why }

// absent is the reason why a host has nothing to measure, such as that it has one socket. It needs no warning.
type absent string

func (a absent) Error() string { return string(a) }

// failed marks a key as borrowed, and warns unless there was nothing to measure.
func (t *table) failed(key string, why error) {
	t.borrowed(key, why.Error())
	if errors.As(why, new(absent)) {
		return
	}
	ending := " borrowed: " + oneLine(why.Error())
	if i := slices.IndexFunc(t.warnings, func(w string) bool { return strings.HasSuffix(w, ending) }); i >= 0 {
		t.warnings[i] = strings.TrimSuffix(t.warnings[i], ending) + ", " + key + ending // one warning for each reason
		return
	}
	t.warnings = append(t.warnings, key+ending)
}

func (t *table) warn(format string, args ...any) {
	t.warnings = append(t.warnings, oneLine(fmt.Sprintf(format, args...)))
}

// oneLine keeps a path or a processor's name from ending a comment.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }), " ")
}

func (t *table) spell(key string) string {
	k := keys.Setup.Find(keyPrefix + key)
	return k.Spell(k.Of(t.setup))
}

// toml has nothing but comments before the table, so that it can be appended to a scenario.
func (t *table) toml() string {
	var out strings.Builder
	writeComment(&out, fmt.Sprintf("Made by bufsim probe on %s. A borrowed value is that of %s. "+
		"A spread is the range of the middle half of the rounds.", t.subject, t.machine.Preset))
	for _, warning := range t.warnings {
		writeComment(&out, "Warning: "+warning+".")
	}
	out.WriteString("[machine]\n")
	var others []string
	for _, name := range keys.Setup.Names() {
		key, isMachine := strings.CutPrefix(name, keyPrefix)
		part, _, _ := strings.Cut(key, ".") // a disk has keys of its own
		switch mark := t.marks[key]; {
		case !isMachine:
		case mark != "":
			fmt.Fprintf(&out, "%-30s # %s\n", key+" = "+t.spell(key), oneLine(mark))
		case !slices.Contains(others, part):
			others = append(others, part)
		}
	}
	writeComment(&out, `Also borrowed, and printed by "bufsim show FILE": `+strings.Join(others, ", ")+".")
	return out.String()
}

func writeComment(out *strings.Builder, text string) {
	const width = 110
	line := "#"
	for word := range strings.FieldsSeq(oneLine(text)) {
		if len(line)+len(word) >= width {
			fmt.Fprintln(out, line)
			line = "#  "
		}
		line += " " + word
	}
	fmt.Fprintln(out, line)
}
