package scenarios

import (
	_ "embed" // for the ensemble
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// ensembleText has a row for each fitted constant: its preset's file, its key, and its value in each member. The calibration writes it.
//
//go:embed ensemble.csv
var ensembleText string

var ensembleRows = sync.OnceValues(func() ([][]string, error) { return csv.NewReader(strings.NewReader(ensembleText)).ReadAll() })

// Alternatives returns what a member of the ensemble, counted from 0, has in place of p's fitted
// constants and automatic OIDs. What the scenario sets stays. It is for bufsim run --ensemble.
func (p Point) Alternatives(member int) ([]settings.Alternative, error) {
	rows, err := ensembleRows()
	if err != nil {
		return nil, err
	}
	user := p.userSettings()
	defaults, err := bundled.under(user)
	if err != nil {
		return nil, err
	}
	var all []settings.Alternative
	r := newReader(bundled)
	for _, row := range rows[1:] {
		file, name, values := row[0]+".toml", "machine."+row[1], row[2:]
		if supplied := defaults.find(name); supplied != nil && supplied.written.at.source == file && !user.mentions(name) {
			value := values[member%len(values)]
			other := r.setting(supplied.key, looseValue(place{source: "ensemble.csv"}, value, false))
			all = append(all, settings.Alternative{Key: name, Value: value, Apply: func(s *settings.Setup) { layer{other}.applyTo(fieldsOf(s)) }})
		}
	}
	if slices.ContainsFunc(p.Workload.Tables, func(t settings.Table) bool { return t.OID == 0 }) {
		random := sim.Seed(1).Derive("oids", member).Stream()
		first := 20_000 + random.Below(1_000_000)
		all = append(all, settings.Alternative{
			Key: "workload.table.oid", Value: fmt.Sprint("from ", first), Apply: func(s *settings.Setup) { numberFrom(first, &s.Workload) },
		})
	}
	return all, r.mistakes.err()
}

// numberFrom gives the tables that have no OID the free ones from first on.
func numberFrom(first int64, w *settings.Workload) {
	stated := w.Tables
	w.Tables = slices.Clone(stated)
	for i := range w.Tables {
		t := &w.Tables[i]
		if t.OID > 0 {
			continue
		}
		for slices.ContainsFunc(stated, func(o settings.Table) bool {
			return o.OID > 0 && first <= o.OID+int64(o.Indexes) && o.OID <= first+int64(t.Indexes)
		}) {
			first++
		}
		t.OID, first = first, first+1+int64(t.Indexes)
	}
}
