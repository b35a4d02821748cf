package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
)

// Marks in a table.
const (
	noChange  = "~"
	unsettled = "?"
	twoStates = "2 states"
)

// summaryColumn is a column of the table that a run prints. A cell's point has not failed.
type summaryColumn struct {
	Column
	cell func(p *results.Point) string
}

func (v *View) summaryColumns() []summaryColumn {
	againstBaseline := "change"
	if v.x != nil {
		againstBaseline = "vs " + v.Variants[0].Name
	}
	return slices.Concat(
		[]summaryColumn{{Column{v.Unit, true}, throughputCell}, {Column{"+/-", true}, intervalCell}, {Column{"range90", true}, rangeCell}},
		changeColumns("change", v.origin),
		changeColumns(againstBaseline, v.baseline),
		[]summaryColumn{
			{Column{"limited by", false}, limitCell},
			{Column{"freelist", true}, freelistCell},
			{Column{"measured", true}, measuredCell},
			{Column{"error", true}, errorCell},
			{Column{"point", false}, roleCell},
		})
}

func changeColumns(title string, bases map[*results.Point]*results.Point) []summaryColumn {
	return []summaryColumn{
		{Column{title, true}, func(p *results.Point) string { return changeCell(bases[p], p) }},
		{Column{"its range90", true}, func(p *results.Point) string { return changeRangeCell(bases[p], p) }},
		{Column{"verdict", false}, func(p *results.Point) string { return verdictCell(bases[p], p) }},
	}
}

// tables returns a table for each panel.
func (v *View) tables() []Table {
	if len(v.panels) == 0 {
		return nil
	}
	summary := v.summaryColumns()
	columns := []Column{{v.xName(), true}, {"variant", false}}
	for _, column := range summary {
		columns = append(columns, column.Column)
	}
	tables := make([]Table, len(v.panels))
	for i, panel := range v.panels {
		tables[i].Columns = columns
		for _, p := range panel.points {
			row := make([]string, len(columns))
			row[0], row[2] = v.xLabel(p), "failed"
			if len(v.Variants) > 1 {
				row[1] = p.Variant
			}
			for c := 0; c < len(summary) && !p.Failed(); c++ {
				row[2+c] = summary[c].cell(p)
			}
			tables[i].Rows = append(tables[i].Rows, row)
		}
	}
	return withoutEmptyColumns(tables...)
}

func throughputCell(p *results.Point) string {
	switch {
	case p.Throughput == 0:
		return "none finished"
	case p.Unit != "":
		return Number(p.Throughput) + " " + p.Unit
	}
	return Number(p.Throughput)
}

func intervalCell(p *results.Point) string {
	switch {
	case p.Throughput == 0:
		return ""
	case p.States != nil:
		return twoStates
	case !p.Converged:
		return unsettled + " " + Percent(p.HalfInterval()/p.Throughput)
	}
	return Percent(p.HalfInterval() / p.Throughput)
}

func limitCell(p *results.Point) string {
	if share, known := p.Time[p.LimitedBy]; known {
		return fmt.Sprintf("%s %.0f%%", p.LimitedBy, 100*share)
	}
	return p.LimitedBy
}

func freelistCell(p *results.Point) string {
	if p.FreelistShare <= 0 {
		return ""
	}
	return Percent(p.FreelistShare)
}

func measuredCell(p *results.Point) string {
	if p.Measured == nil {
		return ""
	}
	return Number(p.Measured.Throughput)
}

func errorCell(p *results.Point) string {
	if p.Measured == nil {
		return ""
	}
	return Gain(p.Throughput / p.Measured.Throughput)
}

func roleCell(p *results.Point) string {
	if p.Measured == nil {
		return ""
	}
	return role(p.Measured)
}

func role(m *results.Measured) string {
	switch {
	case m.Fitted:
		return "fitted"
	case m.Calibration:
		return "calibration"
	}
	return "predicted"
}

// anyPoint reports whether a point that has figures passes a test.
func (v *View) anyPoint(test func(p *results.Point) bool) bool {
	for i := range v.Points {
		if p := &v.Points[i]; !p.Failed() && test(p) {
			return true
		}
	}
	return false
}

func isUnsettled(p *results.Point) bool { return !p.Converged }

func isMeasured(p *results.Point) bool { return p.Measured != nil }

// notes explains the columns and marks that the tables use.
func (v *View) notes() [][2]string {
	notes := [][2]string{{"+/-", "the simulation's own noise, as a 95% interval"}}
	add := func(needed bool, term, meaning string) {
		if needed {
			notes = append(notes, [2]string{term, meaning})
		}
	}
	const levelMeans = "; " + noChange + " if its interval spans no change"
	add(v.anyPoint(func(p *results.Point) bool { return strings.HasPrefix(intervalCell(p), unsettled) }), unsettled, "did not settle")
	add(v.anyPoint(func(p *results.Point) bool { return p.States != nil }), twoStates, "the figure is the mean of two stable states, and a real server may stay in either")
	if v.x == nil {
		add(len(v.Variants) > 1, "change", "against "+v.Variants[0].Name+levelMeans)
	} else if len(v.x.Values) > 0 {
		add(true, "change", "against "+v.x.Key+" = "+results.Spell(v.x.Values[0])+levelMeans)
		add(len(v.Variants) > 1, "vs "+v.Variants[0].Name, "the change against that variant, at the same "+v.x.Key)
	}
	notes = append(notes, v.trustNotes()...)
	add(true, "limited by", "what holds throughput back, and its share of the clients' time")
	add(v.anyPoint(func(p *results.Point) bool { return p.FreelistShare > 0 }), "freelist", "share of victims that came from the freelist")
	add(v.anyPoint(isMeasured) && v.Source != "", "measured", v.Source)
	return notes
}

// EarlyRow shows a point that has just finished. It needs no other point, and so has no change, and its label comes last.
func EarlyRow(r *results.Results, p *results.Point) string {
	throughput, noise, limit := "failed", "", ""
	if !p.Failed() {
		throughput, noise, limit = throughputCell(p), intervalCell(p), limitCell(p)
		if p.Throughput > 0 && p.Unit == "" {
			throughput += " " + r.Unit
		}
		if p.Throughput > 0 && p.States == nil {
			noise = "+/- " + noise
		}
	}
	return Printable(fmt.Sprintf("%13s  %-11s  %-26s  %s", throughput, noise, limit, r.Label(p)))
}
