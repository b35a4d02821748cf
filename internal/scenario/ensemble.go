package scenario

import (
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// Alternatives returns what a member of the ensemble, counted from 0, has in place of p's fitted
// constants and automatic OIDs. What the scenario sets stays.
func (p Point) Alternatives(library *presets.Library, member int) ([]settings.Alternative, error) {
	all, err := library.EnsembleMember(p.Cell.AppendSettings(nil), member)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Workload.Tables, func(t settings.Table) bool { return t.OID == 0 }) {
		random := sim.Seed(1).Derive("oids", member).Stream()
		first := 20_000 + random.Below(1_000_000)
		all = append(all, settings.Alternative{
			Key: "workload.table.oid", Value: fmt.Sprint("from ", first), Apply: func(s *settings.Setup) { numberFrom(first, &s.Workload) },
		})
	}
	return all, nil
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
