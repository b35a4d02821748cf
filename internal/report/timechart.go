package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

// timeChart stacks the shares of the clients' time, in a panel for each variant.
func (v *View) timeChart() plots.Figure {
	f := plots.Figure{
		Title:   v.title(),
		X:       plots.Axis{Label: v.xName(), Ticks: []plots.Tick{}},
		Y:       plots.Axis{Label: "share of the clients' time", Suffix: "%", FromZero: true},
		Caption: v.caption(metric{name: timeShares}, len(v.panels)*len(v.Variants), ""),
	}
	labels := map[int]string{}
	var columns []int // the xOrder of each bar
	for i := range v.Points {
		columns, labels[v.xOrder(&v.Points[i])] = append(columns, v.xOrder(&v.Points[i])), v.xLabel(&v.Points[i])
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	for i, order := range columns {
		f.X.Ticks = append(f.X.Ticks, plots.Tick{Value: float64(i), Label: labels[order]})
	}

	events := v.mainEvents()
	for _, panel := range v.panels {
		for _, variant := range v.Variants {
			if len(f.Panels) == maxPanels {
				return f
			}
			series := make([]plots.Series, len(events)+1)
			for i, event := range append(slices.Clone(events), "other") {
				series[i] = plots.Series{Name: event, Style: i, Kind: plots.Bars}
			}
			for _, p := range panel.points {
				if p.Variant == variant.Name && !p.Failed() {
					column, _ := slices.BinarySearch(columns, v.xOrder(p))
					v.stack(series, p, float64(column))
				}
			}
			title := strings.TrimSuffix(variant.Name+", "+panel.title, ", ")
			f.Panels = append(f.Panels, plots.Panel{Title: title, Series: series})
		}
	}
	return f
}

// stack adds p's bar to series, the last of which takes the time that the others leave.
func (v *View) stack(series []plots.Series, p *results.Point, x float64) {
	below := 0.0
	for i := range series {
		share, parts := p.Time[series[i].Name], ""
		if i == len(series)-1 {
			if share = 1 - below; share < 0.0005 {
				break
			}
			parts = otherEvents(p, series)
		}
		hint := v.Label(p) + "\n" + series[i].Name + ": " + Percent(share) + parts
		series[i].Points = append(series[i].Points, plots.Point{X: x, Y: 100 * below, Low: 100 * below, High: 100 * (below + share), Hint: hint})
		below += share
	}
}

// otherEvents lists, a line each, the larger shares that have no series of their own.
func otherEvents(p *results.Point, series []plots.Series) string {
	var lines string
	for _, event := range slices.Sorted(maps.Keys(p.Time)) {
		if p.Time[event] >= 0.005 && !slices.ContainsFunc(series, func(s plots.Series) bool { return s.Name == event }) {
			lines += "\n" + event + ": " + Percent(p.Time[event])
		}
	}
	return lines
}

// mainEvents returns the events with the largest share at any point, as many as there are colours for.
func (v *View) mainEvents() []string {
	const most = 7
	largest := map[string]float64{}
	for _, p := range v.Points {
		if !p.Failed() {
			for event, share := range p.Time {
				largest[event] = max(largest[event], share)
			}
		}
	}
	events := waitEvents(v.Results)
	slices.SortStableFunc(events, func(a, b string) int { return cmp.Compare(largest[b], largest[a]) })
	events = events[:min(len(events), most)]
	slices.Sort(events) // which puts CPU at the bottom, and kinds of wait together
	return events
}
