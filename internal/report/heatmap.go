package report

import (
	"errors"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

// HasHeatMap reports whether two keys or more are swept, in which case a run draws one.
func (v *View) HasHeatMap() bool { return len(varying(v.Results, byVariant, byClients)) >= 2 }

// ThroughputHeatMap returns the heat map that a run draws, if it has one.
func (v *View) ThroughputHeatMap() plots.Figure {
	keys := v.heatMapKeys()
	return v.heatMap(v.absolute(metrics(v.Results)[0]), keys[0], keys[1])
}

// HeatMap colours a cell for each pair of values of two keys. y names the key of the rows, or is "" for the default.
func (v *View) HeatMap(metricName string, relative bool, y string) (plots.Figure, error) {
	d, err := v.drawing(metricName, relative)
	if err != nil {
		return plots.Figure{}, err
	}
	if d.name == timeShares {
		return plots.Figure{}, errors.New("time is a breakdown, with no one colour; draw one of its parts, such as time.CPU")
	}
	keys := v.heatMapKeys()
	if len(keys) < 2 {
		return plots.Figure{}, errors.New("a heat map takes two swept keys, or one and several client counts or variants")
	}
	if y == "" {
		return v.heatMap(d, keys[0], keys[1]), nil
	}
	if v.xChosen && keys[0].name == v.xName() {
		rows, err := findDimension("--y", y, keys[1:])
		if err != nil {
			return plots.Figure{}, err
		}
		return v.heatMap(d, keys[0], rows), nil
	}
	rows, err := findDimension("--y", y, keys)
	if err != nil {
		return plots.Figure{}, err
	}
	columns := slices.IndexFunc(keys, func(d dimension) bool { return d.name != rows.name })
	return v.heatMap(d, keys[columns], rows), nil
}

// heatMapKeys returns what could lie along a heat map's axes, in order of preference: what --x names,
// the swept keys, the clients and the variants. With one swept key the columns are those of the curves.
func (v *View) heatMapKeys() []dimension {
	rank := func(d dimension) int {
		switch {
		case d.name == v.xName() && (v.xChosen || !v.HasHeatMap()):
			return 0
		case d.name == byClients:
			return 2
		case d.name == byVariant:
			return 3
		}
		return 1
	}
	keys := varying(v.Results)
	slices.SortStableFunc(keys, func(a, b dimension) int { return rank(a) - rank(b) })
	return keys
}

func (v *View) heatMap(d drawing, columns, rows dimension) plots.Figure {
	panels := d.worthDrawing(v.panelsOver(columns.name, rows.name))
	f := plots.Figure{Title: v.title(), X: cellAxis(columns), Y: cellAxis(rows), Z: d.axis}
	f.Caption = v.caption(d.metric, len(panels), "") + v.variantsNote()
	column, row := columns.positions(), rows.positions()
	for _, panel := range panels[:min(len(panels), maxPanels)] {
		cells := plots.Series{Kind: plots.Cells}
		for _, p := range panel.points {
			cell := v.cell(d, p)
			cell.X, cell.Y = float64(column[columns.of(p)]), float64(row[rows.of(p)])
			cells.Points = append(cells.Points, cell)
		}
		f.Panels = append(f.Panels, plots.Panel{Title: panel.title, Series: []plots.Series{cells}, Guides: d.guides})
	}
	return f
}

func (v *View) cell(d drawing, p *results.Point) plots.Point {
	if p.Failed() {
		return plots.Point{Z: math.NaN(), Hint: v.Label(p) + "\nfailed"}
	}
	at, drawn := d.simulated(p)
	if !drawn {
		return plots.Point{Z: math.NaN(), Hint: v.Label(p) + "\nnothing to compare it with"}
	}
	return plots.Point{Z: at.Y, Doubtful: !p.Converged, Hint: v.Label(p) + "\n" + at.Hint}
}

func cellAxis(d dimension) plots.Axis {
	axis := plots.Axis{Label: d.name}
	for i, value := range d.values {
		axis.Ticks = append(axis.Ticks, plots.Tick{Value: float64(i), Label: value})
	}
	return axis
}
