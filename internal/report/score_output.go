package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

// Write prints the scorecard.
func (s *Scorecard) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return WriteJSON(w, s)
	case CSV:
		return s.csvTable().Write(w, CSV)
	}
	d := document{format: format}
	for _, r := range s.experiments {
		d.heading(1, strings.TrimSuffix(r.Name+": "+r.Title, ": "))
		d.paragraph(r.Source)
		d.paragraph(setupLine(r))
		for _, table := range []Table{s.pointTable(r), s.changeTable(r)} {
			if len(table.Rows) > 0 {
				d.table(withoutEmptyColumns(table)[0])
			}
		}
	}
	d.heading(1, "Summary")
	d.terms(s.summaryTerms())
	return d.write(w)
}

// placeColumns and Place.cells begin both of an experiment's tables.
func placeColumns(r *results.Results, rest ...Column) []Column {
	var columns []Column
	for _, key := range r.SweptKeys() {
		columns = append(columns, Column{key, true})
	}
	return slices.Concat(columns, []Column{{"variant", false}, {"clients", true}}, rest)
}

func (p Place) cells(rest ...string) []string {
	var cells []string
	for _, key := range p.run.SweptKeys() {
		cells = append(cells, results.Spell(p.Where[key]))
	}
	return slices.Concat(cells, []string{p.Variant, strconv.Itoa(p.Clients)}, rest)
}

func (s *Scorecard) pointTable(r *results.Results) Table {
	t := Table{Columns: placeColumns(r,
		Column{"measured", true}, Column{"its runs", true}, Column{"simulated", true}, Column{"+/-", true},
		Column{"range90", true}, Column{"error", true}, Column{"point", false})}
	for _, p := range s.Points {
		if p.run != r {
			continue
		}
		runs := ""
		if len(p.Runs) > 1 {
			runs = Number(slices.Min(p.Runs)) + "-" + Number(slices.Max(p.Runs))
		}
		t.Rows = append(t.Rows, p.cells(Number(p.Measured), runs, Number(p.Simulated), intervalCell(p.point), rangeCell(p.point), errorCell(p.point), role(p.point.Measured)))
	}
	return t
}

func (s *Scorecard) changeTable(r *results.Results) Table {
	t := Table{Columns: placeColumns(r, Column{"measured change", true}, Column{"simulated change", true}, Column{"direction", false})}
	for _, c := range s.Changes {
		if c.run != r {
			continue
		}
		simulated, verdict := Gain(c.Simulated.Ratio), string(c.Direction)
		if !c.Simulated.Resolved() {
			simulated = noChange + " (" + simulated + ")"
		}
		if c.Fitted {
			verdict += " (fitted)"
		} else if c.point.Measured.Calibration {
			verdict += " (calibration)"
		}
		t.Rows = append(t.Rows, c.cells(Gain(c.Measured), simulated, verdict))
	}
	return t
}

var directionMeanings = []struct {
	Direction
	meaning string
}{
	{Agrees, "go the measured way"},
	{Disagrees, "go the other way"},
	{Missed, "were measured, but the simulation finds none"},
	{BothLevel, "are too small for the simulation to resolve, measured or simulated"},
	{InNoise, "were measured between runs that overlap, so they have no direction"},
}

func (s *Scorecard) summaryTerms() [][2]string {
	summary := s.Summary
	counts := fmt.Sprintf("%d predicted, %d fitted", summary.Predicted, summary.Fitted)
	if summary.Calibration > 0 {
		counts += fmt.Sprintf(", %d in the calibration of the presets", summary.Calibration)
	}
	if summary.Failed > 0 {
		counts += fmt.Sprintf(", %d failed and not scored", summary.Failed)
	}
	terms := [][2]string{{"points", counts}}
	if worst := summary.Worst; worst != nil {
		terms = append(terms,
			[2]string{"median error", Percent(*summary.MedianError) + " over the predicted points"},
			[2]string{"worst error", Percent(*summary.WorstError) + " at " + worst.Scenario + ", " + worst.run.Label(worst.point)})
	}
	if a := summary.Unfitted; summary.Calibration > 0 {
		terms = append(terms, [2]string{"with calibration", fmt.Sprintf("over %d points the median error is %s, and %.0f%% are within 1.5 times; %d of %d changes of over 15%% have the right direction and size",
			a.Points, Percent(a.MedianError), 100*a.Near, a.RightChanges, a.Changes)})
	}
	if summary.Ranged > 0 {
		terms = append(terms, [2]string{"range90", fmt.Sprintf("holds %d of the %d points that are not fitted", summary.InRange, summary.Ranged)})
	}
	changes := 0
	for _, count := range summary.Directions {
		changes += count
	}
	for _, d := range directionMeanings {
		if count := summary.Directions[d.Direction]; count > 0 {
			terms = append(terms, [2]string{string(d.Direction), fmt.Sprintf("%d of %d predicted changes %s", count, changes, d.meaning)})
		}
	}
	return terms
}

// csvTable has a row for each point, with its change if it has one.
func (s *Scorecard) csvTable() Table {
	var t Table
	for _, title := range strings.Fields("scenario variant where clients unit measured simulated error fitted converged measured_change simulated_change direction calibration") {
		t.Columns = append(t.Columns, Column{Title: title})
	}
	changes := map[*results.Point][3]string{}
	for _, c := range s.Changes {
		changes[c.point] = [3]string{inFull(c.Measured), inFull(c.Simulated.Ratio), string(c.Direction)}
	}
	for _, p := range s.Points {
		change := changes[p.point]
		t.Rows = append(t.Rows, []string{
			p.Scenario, p.Variant, strings.Join(p.run.Settings(p.point), " "), strconv.Itoa(p.Clients), p.Unit,
			inFull(p.Measured), inFull(p.Simulated), inFull(p.Error), strconv.FormatBool(p.Fitted), strconv.FormatBool(p.Converged),
			change[0], change[1], change[2], strconv.FormatBool(p.Calibration),
		})
	}
	return t
}

// Chart plots simulated against measured throughput.
func (s *Scorecard) Chart() plots.Figure {
	panel := plots.Panel{Guides: []plots.Guide{{Slope: 1}, {Slope: 0.85, Dashed: true}, {Slope: 1.15, Dashed: true}}}
	const mostNamed = 12 // more would not fit the legend
	for style, r := range s.experiments {
		name := r.Name
		if len(s.experiments) > mostNamed {
			name, style = "all experiments", 0
		}
		predicted := plots.Series{Name: name, Style: style, Kind: plots.Dots}
		fitted := plots.Series{Name: name, Style: style, Kind: plots.HollowDots}
		for _, p := range s.Points {
			if p.run != r {
				continue
			}
			into := &predicted
			if p.Fitted || p.Calibration {
				into = &fitted
			}
			hint := fmt.Sprintf("%s\n%s\nmeasured %s, simulated %s (%s)", r.Name, r.Label(p.point), Number(p.Measured), Number(p.Simulated), errorCell(p.point))
			into.Points = append(into.Points, plots.Point{X: p.Measured, Y: p.Simulated, Doubtful: !p.Converged, Hint: hint})
		}
		panel.Series = append(panel.Series, predicted, fitted)
	}
	caption := "Simulated by bufsim " + results.Version() + ". On the solid line the two are equal; the dashed lines are 15% off."
	if median := s.Summary.MedianError; median != nil {
		caption += fmt.Sprintf(" Median error of %s: %s.", results.Count(s.Summary.Predicted, "predicted point"), Percent(*median))
	}
	return plots.Figure{
		Title: "Simulated against measured throughput", Caption: caption, Hollow: "fitted, or in the calibration; the filled points are predicted",
		X: plots.Axis{Label: "measured", Log: true}, Y: plots.Axis{Label: "simulated", Log: true}, Panels: []plots.Panel{panel},
	}
}
