package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

func (p *plan) sections() []report.Section {
	summary := report.Table{Columns: []report.Column{
		{Title: "conclusion"}, {Title: "claim"}, {Title: "change", Numeric: true}, {Title: "over the seeds", Numeric: true}, {Title: "the claim"}, {Title: "flips with"},
	}}
	var details []report.Section
	for _, f := range p.findings {
		moves, flipping := p.moves(f)
		span, holds := p.overSeeds(f)
		summary.Rows = append(summary.Rows, []string{
			f.Name, string(f.Claim), changeCell(f.bySeed[0].change()), span, holds, cmp.Or(strings.Join(flipping, ", "), "none"),
		})
		details = append(details, report.Section{Level: 1, Heading: f.Name, Table: moves, Paragraphs: []string{
			"Claim: " + f.Sentence,
			fmt.Sprintf("In %s, from %s to %s: %s at the bundled constants.", f.Scenario, f.describe(f.From), f.describe(f.To), changeCell(f.bySeed[0].change())),
		}})
	}
	head := report.Section{Heading: "Sensitivity of the conclusions", Table: summary, Paragraphs: []string{
		fmt.Sprintf("Each conclusion is a change in throughput between two points. It is simulated with %s, and with the first of them again "+
			"while one group of constants is moved by %.0f%% either way. Nothing is fitted again after a move. "+
			"Every point has %s, so figures may differ from the scorecard's.", results.Count(len(p.Seeds), "seed"), 100*p.Move, strings.Join(p.Set, " and ")),
		fmt.Sprintf("A change in parentheses has a 95%% interval that includes no change, so its sign may be noise. "+
			"A move flips a conclusion if the direction is not the one at the bundled constants. A claim of level holds within %.0f%%.", 100*p.LevelWithin),
		"Written by: " + command + " sensitivity",
	}}
	return slices.Concat([]report.Section{head}, details, []report.Section{{Level: 1, Heading: "Groups of constants", Table: p.groupTable()}})
}

func (c conclusion) describe(at side) string {
	return fmt.Sprintf("%s (%s)", at.Variant, strings.Join(slices.Concat(c.Set, at.Set, []string{results.Count(cmp.Or(at.Clients, c.Clients), "client")}), ", "))
}

func (p *plan) overSeeds(f finding) (span, holds string) {
	var ratios []float64
	held := 0
	for _, pair := range f.bySeed {
		if change := pair.change(); change != nil {
			ratios = append(ratios, change.Ratio)
			if p.direction(f.Claim, change.Ratio) == f.Claim {
				held++
			}
		}
	}
	if len(ratios) > 0 {
		span = report.Gain(slices.Min(ratios)) + " to " + report.Gain(slices.Max(ratios))
	}
	return span, fmt.Sprintf("holds on %d of %d", held, len(f.bySeed))
}

// moves returns the change under each move, and the groups that flip its direction.
func (p *plan) moves(f finding) (t report.Table, flipping []string) {
	percent := fmt.Sprintf("%.0f%%", 100*p.Move)
	t.Columns = []report.Column{{Title: "group"}, {Title: percent + " less", Numeric: true}, {Title: percent + " more", Numeric: true}}
	bundled := f.bySeed[0].change()
	for i, name := range f.Groups {
		row := []string{name}
		for _, pair := range f.byGroup[i] {
			change := pair.change()
			cell := changeCell(change)
			if bundled != nil && change != nil && p.direction(f.Claim, change.Ratio) != p.direction(f.Claim, bundled.Ratio) {
				cell, flipping = "flips: "+cell, append(flipping, name)
			}
			row = append(row, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	return t, slices.Compact(flipping)
}

func changeCell(c *results.Change) string {
	switch {
	case c == nil:
		return "failed"
	case !c.Resolved():
		return "(" + report.Gain(c.Ratio) + ")"
	}
	return report.Gain(c.Ratio)
}

func (s *study) groupTable() report.Table {
	t := report.Table{Columns: []report.Column{{Title: "group"}, {Title: "what moves"}, {Title: "keys"}}}
	for _, name := range slices.Sorted(maps.Keys(s.Groups)) {
		g := s.Groups[name]
		keys := slices.Clone(g.Keys)
		for _, key := range g.Inverse {
			keys = append(keys, "1/"+key)
		}
		t.Rows = append(t.Rows, []string{name, g.Description, strings.ReplaceAll(strings.Join(keys, ", "), "machine.", "")})
	}
	return t
}
