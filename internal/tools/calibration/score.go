package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
)

// change is a clear difference between two of a curve's targets, by their places in that list.
// from is -1 for the anchor, whose error is nil.
type change struct {
	from, to int
	measured float64 // a logarithm
}

// changes returns where a variant differs clearly from the baseline.
func (c *curve) changes() (changes []change) {
	points, clients := c.scenario.Points, len(c.scenario.Clients)
	for to, i := range c.targets {
		base := i - i/clients%len(c.scenario.Variants)*clients
		from := slices.Index(c.targets, base)
		if from < 0 && base != c.anchor {
			continue
		}
		if ratio := points[i].Measured.Throughput / points[base].Measured.Throughput; report.IsClearChange(ratio) {
			changes = append(changes, change{from, to, math.Log(ratio)})
		}
	}
	return changes
}

// miss returns the logarithm of the simulated change over the measured one.
func (ch change) miss(errors []float64) float64 {
	if ch.from < 0 {
		return errors[ch.to]
	}
	return errors[ch.to] - errors[ch.from]
}

// tally adds a curve's errors to an agreement.
func (c *curve) tally(into *report.Tally, errors []float64) {
	for _, e := range errors {
		into.AddPoint(math.Exp(e))
	}
	for _, ch := range c.changes() {
		into.AddChange(math.Exp(ch.measured), math.Exp(ch.measured+ch.miss(errors)))
	}
}

// printScore prints a line for each variant, and then the sum of all.
func (p project) printScore(ctx context.Context) error {
	curves, err := p.curves(notFitted)
	if err != nil {
		return err
	}
	var all report.Tally
	for _, c := range curves {
		found, err := p.errors(ctx, c, [][]string{nil})
		if err != nil {
			return err
		}
		c.tally(&all, found[0])
		last := ""
		for target, i := range c.targets {
			point := c.scenario.Points[i]
			if name := strings.TrimSuffix(fmt.Sprint(point.Variant, " ", slices.Collect(maps.Values(point.Where()))), " []"); name != last {
				fmt.Fprintf(p.stdout, "\n%s %s", c.name, name)
				last = name
			}
			fmt.Fprintf(p.stdout, " %d:%+.0f%%", point.Clients, 100*math.Expm1(found[0][target]))
		}
	}
	_, err = fmt.Fprintf(p.stdout, "\n%s\n", strings.Join(agreementCells(all.Agreement()), "; "))
	return err
}

var agreementColumns = []string{"Points", "Median error", "Within 1.5 times", "Clear changes of the right size"}

func agreementCells(a report.Agreement) []string {
	changes := ""
	if a.Changes > 0 {
		changes = fmt.Sprintf("%d of %d", a.RightChanges, a.Changes)
	}
	return []string{strconv.Itoa(a.Points), report.Percent(a.MedianError), fmt.Sprintf("%.0f%%", 100*a.Near), changes}
}

// page returns a page of the docs that is one table.
func page(title, introduction string, rows [][]string, columns ...string) (string, error) {
	table := report.Table{Rows: rows}
	for i, title := range columns {
		table.Columns = append(table.Columns, report.Column{Title: title, Numeric: i > 0})
	}
	text := bytes.NewBufferString("# " + title + "\n\n" + introduction + "\n\n")
	err := table.Write(text, report.Markdown)
	return text.String(), err
}
