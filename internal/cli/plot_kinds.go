package cli

import (
	"errors"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/plots"
)

// plotKind is a value of --kind.
type plotKind string

const (
	autoKind    plotKind = "auto"
	curvesKind  plotKind = "curves"
	heatMapKind plotKind = "heatmap"
)

// namedFigure has the name of its files, without their ending.
type namedFigure struct {
	plots.Figure
	stem string
}

// figures returns what the flags ask for of one metric.
func (o plotOptions) figures(view *report.View, metric string) (figures []namedFigure, err error) {
	stem, kind := report.FileName(metric), *o.kind
	if o.relative {
		stem += "-relative"
	}
	switch {
	case o.y != "" && kind == curvesKind:
		return nil, errors.New("--y is for a heat map; --overlay chooses the key that has a curve for each value")
	case o.y != "":
		kind = heatMapKind
	case kind == autoKind && (o.extension() != "" || !view.HasHeatMap() || report.IsBreakdown(metric)):
		kind = curvesKind
	}
	if kind != heatMapKind {
		curves, err := view.Chart(metric, o.relative)
		if err != nil {
			return nil, err
		}
		figures = append(figures, namedFigure{curves, stem})
	}
	if kind != curvesKind {
		heatMap, err := view.HeatMap(metric, o.relative, o.y)
		if err != nil {
			return nil, err
		}
		figures = append(figures, namedFigure{heatMap, stem + heatMapSuffix})
	}
	return figures, nil
}
