package main

import (
	"context"
	"fmt"

	"github.com/bufsim/bufsim/internal/report"
)

const mechanismsFile = "docs/reference/figures/mechanisms.md"

// mechanisms scores the calibration points with each mechanism and without. Only the CPU costs are fitted again.
func (p project) mechanisms(ctx context.Context) error {
	omissions, err := parseOmissions(omissionsText)
	if err != nil {
		return err
	}
	curves, err := p.curves(inCalibration)
	if err != nil {
		return err
	}
	with, without := make([]report.Tally, len(omissions)), make([]report.Tally, len(omissions))
	loss := make([]float64, len(omissions))
	for _, c := range curves {
		sets, rows := [][]string{nil}, []int{}
		for row, o := range omissions {
			if o.Scenarios.MatchString(c.name) {
				sets, rows = append(sets, []string{o.Set}), append(rows, row)
			}
		}
		if len(rows) == 0 {
			continue
		}
		found, err := p.errors(ctx, c, sets)
		if err != nil {
			return err
		}
		judge := evidence{changes: c.changes()}
		for n, row := range rows {
			c.tally(&with[row], found[0])
			c.tally(&without[row], found[1+n])
			loss[row] += judge.loss(found[1+n]) - judge.loss(found[0])
		}
	}
	var table [][]string
	for row, o := range omissions {
		on, off := agreementCells(with[row].Agreement()), agreementCells(without[row].Agreement())
		table = append(table, []string{o.Name, o.Set, on[0], on[1] + " to " + off[1], on[2] + " to " + off[2], fmt.Sprintf("%+.1f", loss[row])})
	}
	text, err := page("What each mechanism is worth",
		"Each row leaves one mechanism out, and scores the calibration points of the curves on which it acts, in short runs. The last\n"+
			"column is the rise of the loss that the fit minimises: one point that goes from exact to 30% off adds 1.\n"+
			"`"+command+" mechanisms` writes this page.",
		table, "Mechanism", "Left out by", "Points", "Median error", "Within 1.5 times", "Loss")
	if fmt.Fprint(p.stdout, text); err != nil || !p.isWhole() {
		return err
	}
	return p.write(mechanismsFile, text)
}
