package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/remark"
)

// TOML returns the scenario as commented text that runs as it is. The keys that
// it leaves to the presets stand in their tables as comments, ready to change.
func (s *Scenario) TOML() string {
	if s.plan.Reshaped {
		return s.withOtherKeys(s.rewritten())
	}
	return s.withOtherKeys(s.Text()) // it keeps the author's comments
}

// rewritten writes the plan afresh.
func (s *Scenario) rewritten() string {
	var out strings.Builder
	line := func(name string, value any) {
		if !reflect.ValueOf(value).IsZero() {
			fmt.Fprintf(&out, "%s = %s\n", name, document.Spell(value))
		}
	}
	lines := func(settings keys.Layer, prefix string) {
		for i := range settings {
			name, inTable := strings.CutPrefix(settings[i].Key.Name, prefix)
			if holds := settings.Find(settings[i].Key.Name) == &settings[i]; inTable && holds {
				fmt.Fprintf(&out, "%s = %s\n", document.SpellPath(name), settings[i].Spelling())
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
	for _, table := range keys.Setup.TopTables() {
		fmt.Fprintf(&out, "\n[%s]\n", table)
		lines(slices.Concat(s.plan.Tables, s.plan.Flags), table+".")
	}
	for _, v := range s.plan.Variants {
		out.WriteString("\n[[variant]]\n")
		line("name", v.Name)
		line("description", v.Description)
		lines(v.Settings, "")
	}
	if len(s.plan.Sweep) > 0 {
		out.WriteString("\n[sweep]\n")
	}
	for _, a := range s.plan.Sweep {
		var values []any
		for _, value := range a.Values {
			values = append(values, a.Key.Plain(value.Value))
		}
		line(document.Quote(a.Key.Name), values)
	}
	for curve := range slices.Chunk(s.Points, len(s.Clients)) {
		s.writeMeasured(&out, curve, line)
	}
	s.writeObserved(&out, line)
	return out.String()
}

// variesAtBaseline tells a key that the flags have made impossible to fit.
func (s *Scenario) variesAtBaseline(name string) bool {
	return s.plan.Sweeps(name) || s.plan.Variants[0].Settings.Mentions(name)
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
	for a, i := range curve[0].Cell.Choices() {
		where[a.Key.Name] = a.Key.Plain(a.Values[i].Value)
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

func (s *Scenario) writeObserved(out *strings.Builder, line func(name string, value any)) {
	if s.plan.Observed == nil {
		return
	}
	out.WriteString("\n[observed]\n")
	for _, name := range []string{"release", "shared_buffers", "transactions"} {
		line(name, s.plan.Observed[name])
	}
	out.WriteString("relations = [\n")
	for _, relation := range s.plan.Observed["relations"].([]any) {
		fmt.Fprintf(out, "  %s,\n", document.Spell(relation))
	}
	out.WriteString("]\n")
}

// withOtherKeys adds to each table, as comments, the keys that it does not set.
func (s *Scenario) withOtherKeys(text string) string {
	text = document.WithLineEnd(text)
	root := document.Parse("", text, &remark.List{})
	if root == nil {
		return text // the flags took it over a limit
	}
	text = document.ExtendTables(root, text, keys.Setup.TopTables(), func(table, prefix string) string { return s.otherKeys(text, table, prefix) })
	if root.Child("clients") == nil {
		text = "clients = " + document.Spell(s.Clients) + "\n" + text
	}
	return text
}

// otherKeys writes a table's unset keys, but not those that text already shows as comments.
func (s *Scenario) otherKeys(text, table, prefix string) string {
	var out strings.Builder
	user := s.firstSettings()
	for _, k := range keys.Setup.All() {
		name, inTable := strings.CutPrefix(k.Name, table+".")
		start := "# " + prefix + name + " = "
		if !inTable || user.Mentions(k.Name) || k.IsAbsent(keys.FieldsOf(s.Points[0].Setup)) || strings.Contains(text, "\n"+start) {
			continue
		}
		out.WriteString("\n" + k.Commented(start, s.firstValue(k)))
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

// firstSettings returns what the user set for the first point.
func (s *Scenario) firstSettings() keys.Layer { return s.plan.Cell(0, 0).AppendSettings(nil) }

// firstValue returns the value at the first point of a key that the user did not set.
func (s *Scenario) firstValue(k *keys.Key) reflect.Value {
	if !k.HasField() {
		defaults, _ := s.library.Under(s.firstSettings()) // Parse has read the same files
		if named := defaults.Find(k.Name); named != nil {
			return named.Value
		}
	}
	return k.Of(s.Points[0].Setup)
}

// Resolved returns every setting's final value, ready for JSON. The tables are
// those of the first point, and each variant lists the keys in which it differs.
func (s *Scenario) Resolved() map[string]any {
	first := s.Points[0].Setup
	resolved := keys.Setup.Plain(keys.FieldsOf(first))
	resolved["title"], resolved["description"], resolved["source"] = s.Title, s.Description, s.Source
	resolved["clients"], resolved["fit"] = s.Clients, append([]string{}, s.Fit...)

	sweep := map[string]any{}
	for _, a := range s.Sweep {
		sweep[a.Key] = a.Values
	}
	variants := make([]any, len(s.Variants))
	for i, v := range s.Variants {
		changes := keys.Differences(first, s.Points[i*len(s.Clients)].Setup)
		changes["name"], changes["description"] = v.Name, v.Description
		variants[i] = changes
	}
	resolved["sweep"], resolved["variant"] = sweep, variants
	if s.plan.Observed != nil {
		resolved["observed"] = s.plan.Observed
	}
	return resolved
}
