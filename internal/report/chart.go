package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

// maxPanels keeps the figure of a large sweep to a size that can be opened and read.
const maxPanels = 24

// Chart returns a metric's figure: its value, or its change against the baseline.
func (v *View) Chart(metricName string, relative bool) (plots.Figure, error) {
	switch d, err := v.drawing(metricName, relative); {
	case err != nil:
		return plots.Figure{}, err
	case d.name == timeShares:
		return v.timeChart(), nil
	default:
		return v.curves(d), nil
	}
}

// ThroughputChart returns the figure that every run draws.
func (v *View) ThroughputChart() plots.Figure { return v.curves(v.absolute(metrics(v.Results)[0])) }

// drawing is what a figure shows of each point, as curves or as a heat map.
type drawing struct {
	metric
	simulated, measured plotter
	guides              []plots.Guide
	baseline            string // the variant that all changes are against, if they are against one
}

func (v *View) drawing(metricName string, relative bool) (drawing, error) {
	m, err := findMetric(v.Results, metricName)
	switch {
	case err != nil:
		return drawing{}, err
	case m.name == timeShares && relative:
		return drawing{}, errors.New("time is a breakdown, with no one change; draw one of its parts, such as time.CPU")
	case relative && !v.hasChanges():
		return drawing{}, errors.New("there is nothing to be relative to: that takes two variants, or a swept key as --x")
	case relative:
		return v.relative(m), nil
	}
	return v.absolute(m), nil
}

// worthDrawing leaves out the panels that would show only the baseline against itself.
func (d drawing) worthDrawing(panels []panel) []panel {
	return slices.DeleteFunc(slices.Clone(panels), func(in panel) bool {
		return !slices.ContainsFunc(in.points, func(p *results.Point) bool { return p.Variant != d.baseline })
	})
}

func (v *View) hasChanges() bool { return len(v.Variants) > 1 || v.x != nil && len(v.x.Values) > 1 }

// plotter returns where a point is drawn, or false if it is not. X and Hint are filled in later.
type plotter func(p *results.Point) (plots.Point, bool)

func (v *View) absolute(m metric) drawing {
	simulated := func(p *results.Point) (plots.Point, bool) {
		at := plots.Point{Y: m.value(p), Hint: Number(m.value(p)) + m.axis.Suffix + " " + m.axis.Label}
		if m.name == Throughput {
			at.Low, at.High = p.CI95[0], p.CI95[1]
			at.Hint = fmt.Sprintf("%s %s +/- %s\nlimited by %s", Number(p.Throughput), cmp.Or(p.Unit, v.Unit), intervalCell(p), limitCell(p))
			if p.Range90 != nil {
				at.Band, at.Hint = *p.Range90, at.Hint+"\nrange90 "+rangeCell(p)
			}
		}
		return at, true
	}
	measured := func(p *results.Point) (plots.Point, bool) {
		if m.name != Throughput || p.Measured == nil {
			return plots.Point{}, false
		}
		at := plots.Point{Y: p.Measured.Throughput}
		at.Hint = fmt.Sprintf("measured: %s\nsimulated: %s (%s, %s)", measuredCell(p), throughputCell(p), errorCell(p), roleCell(p))
		if runs := p.Measured.Runs; len(runs) > 0 {
			at.Low, at.High = slices.Min(runs), slices.Max(runs)
		}
		return at, true
	}
	return drawing{metric: m, simulated: simulated, measured: measured}
}

func (v *View) relative(m metric) drawing {
	bases, against, baseline := v.baseline, v.Variants[0].Name, v.Variants[0].Name
	if len(v.Variants) == 1 {
		bases, against, baseline = v.origin, results.Spell(v.x.Values[0]), ""
	}
	asPercent := func(ratio float64) float64 { return 100 * (ratio - 1) }
	simulated := func(p *results.Point) (plots.Point, bool) {
		change := results.Compare(bases[p], p)
		if change == nil || m.value(bases[p]) == 0 {
			return plots.Point{}, false
		}
		ratio := m.value(p) / m.value(bases[p])
		at := plots.Point{Y: asPercent(ratio), Hint: Gain(ratio) + " against " + against}
		if m.name == Throughput && p != bases[p] {
			at.Low, at.High = asPercent(change.CI95[0]), asPercent(change.CI95[1])
			at.Hint += fmt.Sprintf(" (%s to %s)", Gain(change.CI95[0]), Gain(change.CI95[1]))
			if cell := changeRangeCell(bases[p], p); cell != "" {
				at.Band, at.Hint = [2]float64{asPercent(change.Range90[0]), asPercent(change.Range90[1])}, at.Hint+"\nrange90 "+cell
			}
		}
		return at, true
	}
	measured := func(p *results.Point) (plots.Point, bool) {
		base := bases[p]
		if m.name != Throughput || base == nil || base == p || base.Measured == nil || p.Measured == nil {
			return plots.Point{}, false
		}
		ratio := p.Measured.Throughput / base.Measured.Throughput
		return plots.Point{Y: asPercent(ratio), Hint: "measured: " + Gain(ratio) + " against " + against}, true
	}
	m.axis = plots.Axis{Label: m.axis.Label + ", change against " + against, Suffix: "%"}
	return drawing{m, simulated, measured, []plots.Guide{{}}, baseline}
}

// curves draws a curve for each value of the overlay in each panel.
func (v *View) curves(d drawing) plots.Figure {
	x, place := v.xAxis()
	panels := d.worthDrawing(v.curvePanels())
	f := plots.Figure{Title: v.title(), X: x, Y: d.axis, Hollow: "measured"}
	f.Caption = v.caption(d.metric, len(panels), v.intervalsNote(d.metric)) + v.overlayNote()
	if d.name == Throughput && v.anyPoint(isMeasured) && v.Source != "" {
		f.Caption += " Measured: " + v.Source
	}
	curves, positions := v.emptyCurves()
	for _, panel := range panels[:min(len(panels), maxPanels)] {
		series := slices.Concat(curves, curves)
		for i := len(curves); i < len(series); i++ {
			series[i].Kind, series[i].Description = plots.HollowDots, ""
		}
		for _, p := range panel.points {
			position, hasCurve := positions[v.overlay.of(p)]
			for kind, plot := range []plotter{d.simulated, d.measured} {
				if p.Failed() || !hasCurve {
					continue
				}
				if at, drawn := plot(p); drawn {
					at.X, at.Hint, at.Doubtful = place(p), v.Label(p)+"\n"+at.Hint, kind == 0 && !p.Converged
					if !v.showsBands() {
						at.Band = [2]float64{}
					}
					into := &series[kind*len(curves)+position]
					into.Points = append(into.Points, at)
				}
			}
		}
		f.Panels = append(f.Panels, plots.Panel{Title: panel.title, Series: series, Marks: v.machineMarks(panel), Guides: d.guides})
	}
	return f
}

// intervalsNote explains the shades and the bars along curves.
func (v *View) intervalsNote(m metric) (note string) {
	if m.name != Throughput {
		return ""
	}
	if v.showsBands() && v.anyPoint(func(p *results.Point) bool { return p.Range90 != nil }) {
		note = " A real machine falls in the shaded range nine times in ten."
	}
	note += " Bars are the simulation's noise, as 95% intervals."
	if v.anyPoint(func(p *results.Point) bool { return isMeasured(p) && len(p.Measured.Runs) > 1 }) {
		note += " On a measured point they span its runs."
	}
	return note
}

func (v *View) caption(m metric, panels int, intervals string) string {
	caption := cmp.Or(setupLine(v.Results), "Simulated by bufsim.") + intervals
	if m.name != timeShares && v.anyPoint(isUnsettled) {
		caption += " " + unsettled + " marks a point that did not settle, or has two states."
	}
	if failed := len(v.Failures()); failed > 0 {
		caption += " " + results.Count(failed, "point") + " failed, and cannot be drawn."
	}
	if panels > maxPanels {
		caption += fmt.Sprintf(" These are the first %d of %d panels; bufsim plot --where KEY=VALUE draws others.", maxPanels, panels)
	}
	return caption
}

// xAxis returns the horizontal axis, and where a point lies on it. Values that
// are not plain numbers, such as "8GB", are spaced evenly in the sweep's order.
func (v *View) xAxis() (plots.Axis, func(*results.Point) float64) {
	axis := plots.Axis{Label: v.xName(), Log: true}
	if v.x == nil {
		for _, clients := range v.Clients {
			axis.Ticks = append(axis.Ticks, plots.Tick{Value: float64(clients), Label: results.Spell(clients)})
		}
		return axis, func(p *results.Point) float64 { return float64(p.Clients) }
	}
	var numbers []float64
	for i, value := range v.x.Values {
		axis.Ticks = append(axis.Ticks, plots.Tick{Value: float64(i), Label: results.Spell(value)})
		switch number := value.(type) {
		case int64:
			numbers = append(numbers, float64(number))
		case float64:
			numbers = append(numbers, number)
		}
	}
	numeric := len(numbers) > 0 && len(numbers) == len(axis.Ticks)
	for i := 0; numeric && i < len(numbers); i++ {
		axis.Ticks[i].Value = numbers[i]
	}
	axis.Log = numeric && slices.Min(numbers) > 0 && slices.Max(numbers) >= 16*slices.Min(numbers)
	return axis, func(p *results.Point) float64 { return axis.Ticks[v.xOrder(p)].Value }
}

// machineMarks shows where the clients outnumber the cores and the hardware
// threads, if the panel's points all run on the same number of them.
func (v *View) machineMarks(panel panel) []plots.Tick {
	cores, threads := panel.points[0].Cores, panel.points[0].Threads
	differs := func(p *results.Point) bool { return p.Cores != cores || p.Threads != threads }
	if v.x != nil || slices.ContainsFunc(panel.points, differs) {
		return nil
	}
	marks := []plots.Tick{{Value: float64(cores), Label: results.Count(cores, "core")}}
	if threads > cores {
		marks = append(marks, plots.Tick{Value: float64(threads), Label: results.Count(threads, "thread")})
	}
	return marks
}
