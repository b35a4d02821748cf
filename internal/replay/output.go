package replay

import (
	"fmt"
	"io"
	"strconv"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/plots"
)

func (r Result) missRatio() float64 { return float64(r.Misses) / float64(r.Requests) }

// Write prints a row for each point.
func (r *Results) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, r)
	}
	table := report.Table{Columns: []report.Column{{Title: "policy"}}}
	for _, title := range []string{"buffers", "requests", "misses", "miss_ratio"} {
		table.Columns = append(table.Columns, report.Column{Title: title, Numeric: true})
	}
	for _, p := range r.Points {
		ratio := fmt.Sprintf("%.2f%%", 100*p.missRatio())
		if format == report.CSV {
			ratio = strconv.FormatFloat(p.missRatio(), 'f', -1, 64)
		}
		table.Rows = append(table.Rows, []string{
			p.Policy, strconv.Itoa(p.Buffers), strconv.FormatInt(p.Requests, 10), strconv.FormatInt(p.Misses, 10), ratio,
		})
	}
	return table.Write(w, format)
}

// Curves draws each policy's miss ratio against the size of the pool. The sizes must be in order.
func (r *Results) Curves(title string) plots.Figure {
	var curves []plots.Series
	styles := map[string]int{}
	for _, p := range r.Points {
		if _, known := styles[p.Policy]; !known {
			styles[p.Policy] = len(curves)
			curves = append(curves, plots.Series{Name: p.Policy, Style: len(curves)})
		}
		curve := &curves[styles[p.Policy]]
		hint := fmt.Sprintf("%s, %d buffers: %d misses", p.Policy, p.Buffers, p.Misses)
		curve.Points = append(curve.Points, plots.Point{X: float64(p.Buffers), Y: 100 * p.missRatio(), Hint: hint})
	}
	return plots.Figure{
		Title:   title,
		Caption: fmt.Sprintf("%d requests, from an empty pool", r.Points[0].Requests),
		X:       plots.Axis{Label: "buffers", Log: true},
		Y:       plots.Axis{Label: "miss ratio", Suffix: "%", FromZero: true},
		Panels:  []plots.Panel{{Series: curves}},
	}
}
