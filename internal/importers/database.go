package importers

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/live"
	"github.com/bufsim/bufsim/internal/settings"
)

func settingsOf(db *live.Database) map[string]guc {
	gucs := map[string]guc{}
	for i := 0; db != nil && i < len(db.Settings); i++ {
		s := db.Settings[i]
		gucs[s.Name] = guc{at: place{file: "the server"}, origin: fromTable, value: s.Value, isDefault: s.IsDefault}
	}
	return gucs
}

// headed is a table of an array, such as [[workload.table]].
type headed struct {
	heading string
	table
}

func (d *draft) addDatabase(db *live.Database) {
	for _, note := range db.Notes {
		d.note("%s", note)
	}
	for _, warning := range db.Warnings {
		d.warn("%s", warning)
	}
	w := &db.Workload
	if len(d.variants) > 0 {
		w.Protocol = settings.Protocol(d.protocolOf(d.variants[0]))
		d.addClientThreads()
		d.addMeasured(nil)
		d.note("The runs in pgbench's output are taken to be of this workload, on the database's own machine.")
	}
	d.workload.set("protocol", string(w.Protocol), "pgbench -M")
	if w.ThinkTime > 0 {
		d.workload.set("think_time", w.ThinkTime.String(), "")
	}
	for _, t := range w.Tables {
		d.ownWorkload = append(d.ownWorkload, headed{"[[workload.table]]", keysOf(t)})
	}
	for _, t := range w.Transactions {
		d.ownWorkload = append(d.ownWorkload, headed{"[[workload.transaction]]", keysOf(t)})
	}
	d.postgres.set("planner_probes_indexes", false, "the server's own probes are among the statements")
	d.addObserved(db)
}

func (d *draft) addObserved(db *live.Database) {
	if len(db.Observed) == 0 {
		return
	}
	const figures = 5
	own := serverConfig{settings: settingsOf(db)} // whatever --conf has overridden
	d.observed.set("release", d.bundledRelease(own.release()), "")
	d.observed.set(sharedBuffers, own.settings[sharedBuffers].value, "")
	d.observed.set("transactions", db.Transactions, "")
	var relations []table
	for _, r := range db.Observed {
		var t table
		t.set("name", r.Name, "")
		t.set("accesses_per_txn", exact.Round(r.AccessesPerTxn, figures), "")
		t.set("hit_ratio", exact.Round(r.HitRatio, figures), "")
		relations = append(relations, t)
	}
	d.observed = append(d.observed, entry{key: "relations", value: inlineList(relations)})
}

// keysOf returns the lines for a struct of package settings, without the keys that have their defaults.
func keysOf(described any) (t table) {
	for field, value := range reflect.ValueOf(described).Fields() {
		isUnset := value.IsZero() && value.Kind() != reflect.Bool && !strings.HasPrefix(field.Tag.Get("range"), "0..")
		if written := literalOf(value); !isUnset && written != field.Tag.Get("default") {
			t = append(t, entry{key: field.Tag.Get("key"), value: written})
		}
	}
	return t
}

func literalOf(value reflect.Value) string {
	switch v := value.Interface().(type) {
	case settings.Distribution:
		text, _ := v.MarshalText() // it never fails
		return literal(string(text))
	case fmt.Stringer:
		return literal(v.String())
	case []string:
		if len(v) == 1 {
			return literal(v[0])
		}
	case []settings.Index:
		return inlineList(eachKeysOf(v))
	case []settings.Statement:
		return inlineList(eachKeysOf(v))
	}
	if value.Kind() == reflect.String {
		return literal(value.String())
	}
	return literal(value.Interface())
}

func eachKeysOf[T any](all []T) (tables []table) {
	for _, one := range all {
		tables = append(tables, keysOf(one))
	}
	return tables
}

// inlineList writes a list of tables, one to a line.
func inlineList(tables []table) string {
	var out strings.Builder
	for _, t := range tables {
		var pairs []string
		for _, e := range t {
			pairs = append(pairs, e.key+" = "+e.value)
		}
		fmt.Fprintf(&out, "  { %s },\n", strings.Join(pairs, ", "))
	}
	return "[\n" + out.String() + "]"
}
