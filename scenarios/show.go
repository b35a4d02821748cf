package scenarios

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// TOML returns the scenario as commented text that runs as it is. The keys that
// it leaves to the presets stand in their tables as comments, ready to change.
func (s *Scenario) TOML() string {
	if s.plan.reshaped {
		return s.withOtherKeys(s.rewritten())
	}
	return s.withOtherKeys(s.Text()) // it keeps the author's comments
}

// rewritten writes the plan afresh.
func (s *Scenario) rewritten() string {
	var out strings.Builder
	line := func(name string, value any) {
		if !reflect.ValueOf(value).IsZero() {
			fmt.Fprintf(&out, "%s = %s\n", name, spellTOML(value))
		}
	}
	lines := func(settings layer, prefix string) {
		for i := range settings {
			name, inTable := strings.CutPrefix(settings[i].key.name, prefix)
			if holds := settings.find(settings[i].key.name) == &settings[i]; inTable && holds {
				fmt.Fprintf(&out, "%s = %s\n", spellPath(name), settings[i].spelling())
			}
		}
	}
	line("title", s.Title)
	line("description", s.Description)
	line("source", s.Source)
	line("clients", s.Clients)
	if fit := slices.DeleteFunc(slices.Clone(s.Fit), s.variesAtBaseline); len(fit) > 0 {
		line("fit", fit)
	}
	for _, table := range topTables() {
		fmt.Fprintf(&out, "\n[%s]\n", table)
		lines(slices.Concat(s.plan.tables, s.plan.flags), table+".")
	}
	for _, v := range s.plan.variants {
		out.WriteString("\n[[variant]]\n")
		line("name", v.Name)
		line("description", v.Description)
		lines(v.settings, "")
	}
	if len(s.plan.sweep) > 0 {
		out.WriteString("\n[sweep]\n")
	}
	for _, a := range s.plan.sweep {
		var values []any
		for _, value := range a.values {
			values = append(values, a.key.plain(value.value))
		}
		line(quote(a.key.name), values)
	}
	for curve := range slices.Chunk(s.Points, len(s.Clients)) {
		s.writeMeasured(&out, curve, line)
	}
	return out.String()
}

// variesAtBaseline tells a key that the flags have made impossible to fit.
func (s *Scenario) variesAtBaseline(name string) bool {
	return s.plan.axisOf(name) >= 0 || s.plan.variants[0].settings.mentions(name)
}

// writeMeasured writes the real results of one variant at one place in the sweep.
func (s *Scenario) writeMeasured(out *strings.Builder, curve []Point, line func(name string, value any)) {
	var clients, fitted []int
	var throughput []float64
	var runs [][]float64
	calibration := false
	for _, point := range curve {
		if m := point.Measured; m != nil {
			clients, throughput, runs = append(clients, point.Clients), append(throughput, m.Throughput), append(runs, m.Runs)
			calibration = calibration || m.Calibration
			if m.Fitted {
				fitted = append(fitted, point.Clients)
			}
		}
	}
	if clients == nil {
		return
	}
	out.WriteString("\n[[measured]]\n")
	line("variant", curve[0].Variant)
	where := map[string]any{}
	for a, i := range curve[0].cell.choices() {
		where[a.key.name] = a.key.plain(a.values[i].value)
	}
	if len(where) > 0 {
		line("where", where)
	}
	line("clients", clients)
	line("throughput", throughput)
	if len(slices.Concat(runs...)) > 0 {
		line("runs", runs)
	}
	line("fitted", fitted)
	line("calibration", calibration)
}

func topTables() []string {
	return slices.DeleteFunc(bundled.keys.groupNames(), func(name string) bool { return name != topTable(name) })
}

// withOtherKeys adds to each table, as comments, the keys that it does not set.
func (s *Scenario) withOtherKeys(text string) string {
	text = withLineEnd(text)
	root := parseDocument("", text, &remarks{})
	if root == nil {
		return text // the flags took it over a limit
	}
	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	for _, name := range topTables() {
		at, header, prefix := len(text), "\n["+name+"]\n", ""
		if table := root.child(name); table != nil && table.table.tail > 0 {
			at, header, prefix = endOfLine(text, max(table.table.tail, int(table.end))), "", table.table.prefix
		}
		if comments := s.otherKeys(text, name, prefix); comments != "" {
			insertions = append(insertions, insertion{at, header + comments})
		}
	}
	// Going backwards keeps the earlier offsets true. Of those at the very end, the
	// one that continues the file's last table must come before any new header.
	slices.SortStableFunc(insertions, func(a, b insertion) int {
		if a.at != b.at {
			return a.at - b.at
		}
		return strings.Compare(a.text[:2], b.text[:2])
	})
	for _, next := range slices.Backward(insertions) {
		text = text[:next.at] + next.text + text[next.at:]
	}
	if root.child("clients") == nil {
		text = "clients = " + spellTOML(s.Clients) + "\n" + text
	}
	return text
}

// otherKeys writes a table's unset keys, but not those that text already shows as comments.
func (s *Scenario) otherKeys(text, table, prefix string) string {
	var out strings.Builder
	user := s.plan.firstSettings()
	for _, k := range bundled.keys.keys {
		name, inTable := strings.CutPrefix(k.name, table+".")
		start := "# " + prefix + name + " = "
		if !inTable || user.mentions(k.name) || k.isAbsent(fieldsOf(s.Points[0].Setup)) || strings.Contains(text, "\n"+start) {
			continue
		}
		fmt.Fprintf(&out, "\n# %s\n", k.help)
		if k.choices != nil {
			fmt.Fprintf(&out, "# Choices: %s.\n", strings.Join(k.choices(), ", "))
		}
		fmt.Fprintf(&out, "%s%s\n", start, commentedValue(k, s.firstValue(k)))
	}
	if out.Len() == 0 {
		return ""
	}
	whose := ""
	if len(s.Variants) > 1 || len(s.Sweep) > 0 {
		whose = " at the first point"
	}
	return "\n# The other keys of [" + table + "], with their values" + whose + ":\n" + out.String()
}

// commentedValue gives each entry of a list of tables its own line.
func commentedValue(k *key, value reflect.Value) string {
	entries, isList := k.plain(value).([]any)
	if k.entry == nil || !isList {
		return k.spell(value)
	}
	text := "[\n"
	for _, entry := range entries {
		text += "#   " + spellTOML(entry) + ",\n"
	}
	return text + "# ]"
}

// firstSettings returns what the user set for the first point.
func (p *plan) firstSettings() layer { return cell{p, 0}.appendSettings(nil, p.variants[0]) }

// firstValue returns the value at the first point of a key that the user did not set.
func (s *Scenario) firstValue(k *key) reflect.Value {
	if k.index == nil { // a preset's name, which the setup does not keep
		defaults, _ := bundled.under(s.plan.firstSettings()) // Parse has read the same files
		if named := defaults.find(k.name); named != nil {
			return named.value
		}
	}
	return k.of(s.Points[0].Setup)
}
