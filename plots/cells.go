package plots

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// colourScale gives the cells of all panels their colours.
type colourScale struct {
	scale
	ramp ramp
}

// colours returns nil if f has no Cells.
func (f Figure) colours() *colourScale {
	if !f.hasCells() {
		return nil
	}
	z := &colourScale{scale{f.Z, math.Inf(1), math.Inf(-1)}, rising}
	againstZero := false
	for _, panel := range f.Panels {
		againstZero = againstZero || slices.ContainsFunc(panel.Guides, func(g Guide) bool { return g.Slope == 0 })
		for _, series := range panel.Series {
			for i := 0; series.Kind == Cells && i < len(series.Points); i++ {
				z.include(series.Points[i].Z)
			}
		}
	}
	switch {
	case !z.Log && againstZero:
		z.high = max(z.high, -z.low, 0)
		z.low, z.ramp = -z.high, diverging
	case !z.Log && z.FromZero && z.low <= z.high:
		// From zero itself all cells might look alike. Over less than this, noise would look like a slope.
		z.low = min(z.low, float64(0.9*z.high))
	}
	if z.low >= z.high {
		z.pad()
	}
	return z
}

func (f Figure) hasCells() bool {
	for _, panel := range f.Panels {
		for _, series := range panel.Series {
			if series.Kind == Cells {
				return true
			}
		}
	}
	return false
}

// drawCells writes each value in its cell, if there is room for all.
func (pp panelPlotter) drawCells(c draw.Canvas, points []Point) {
	style := textStyle(9, ink)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	cells, labels, fit := make([]vg.Rectangle, len(points)), make([]string, len(points)), true
	for i, p := range points {
		cells[i], labels[i] = vg.Rectangle{Min: pp.at(c, p.X-0.5, p.Y-0.5), Max: pp.at(c, p.X+0.5, p.Y+0.5)}, pp.z.label(p)
		size := cells[i].Size()
		fit = fit && style.Font.Size+1 <= size.Y && style.Width(labels[i])+2 <= size.X
	}
	for i, p := range points {
		cell, colour := cells[i], gridColor
		if pp.z.shows(p.Z) {
			colour = pp.z.ramp.at(pp.z.place(p.Z))
		}
		const smallestWithEdge = 5
		if size := cell.Size(); min(size.X, size.Y) >= smallestWithEdge {
			fillWithEdge(c, colour, cell)
		} else {
			c.SetColor(colour)
			c.Fill(cell.Path())
		}
		if !pp.z.shows(p.Z) {
			c.StrokeLines(draw.LineStyle{Color: color.White, Width: 1},
				[]vg.Point{cell.Min, cell.Max}, []vg.Point{{X: cell.Min.X, Y: cell.Max.Y}, {X: cell.Max.X, Y: cell.Min.Y}})
		} else if style.Color = inkOn(colour); fit {
			c.FillText(style, cell.Min.Add(cell.Max).Scale(0.5), labels[i])
		}
		pp.svg.hint(cell, p.Hint)
	}
}

// label has three figures, which is more than a colour can show.
func (z *colourScale) label(p Point) string {
	if !z.shows(p.Z) {
		return ""
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(p.Z, 'g', 3, 64), 64) // it reads what it wrote
	label := shortNumber(rounded) + z.Suffix
	if p.Doubtful {
		label += "?"
	}
	return label
}

// The size of the key to the colours, with its label and its numbers.
const keyWidth, keyHeight vg.Length = 320, 44

// drawKey draws the colours as a bar, with the lower left corner of it all at a point.
func (z *colourScale) drawKey(c draw.Canvas, corner vg.Point) {
	const (
		steps              = 64
		inset, bottom, top = 16, 15, 27 // the inset leaves room for a number at either end
		width              = keyWidth - 2*inset
	)
	at := func(place float64, y vg.Length) vg.Point {
		return corner.Add(vg.Point{X: inset + vg.Length(place)*width, Y: y})
	}
	for step := range steps {
		// Each step runs on under the next, so that no seam shows.
		c.SetColor(z.ramp.at((float64(step) + 0.5) / steps))
		c.Fill(vg.Rectangle{Min: at(float64(step)/steps, bottom), Max: at(float64(min(step+2, steps))/steps, top)}.Path())
	}
	c.FillText(legendStyle, at(0, top+4), clip(z.Label, legendStyle, width))
	centred := tickStyle
	centred.XAlign = draw.XCenter
	for _, tick := range z.ticks(func(label string) float64 { return float64((tickStyle.Width(label) + 5) / width) }) {
		c.StrokeLines(draw.LineStyle{Color: ink, Width: 0.5}, []vg.Point{at(tick.Value, bottom), at(tick.Value, bottom-3)})
		c.FillText(centred, at(tick.Value, 1), tick.Label)
	}
}
