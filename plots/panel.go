package plots

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	tickStyle  = textStyle(10, ink)
	labelStyle = textStyle(11, ink)
)

// panelPlotter draws a panel's contents inside gonum's axes.
type panelPlotter struct {
	Panel
	x, y scale
	z    *colourScale // nil unless the figure has Cells
	svg  *svgCanvas   // nil unless the figure is an SVG
}

func (pp panelPlotter) draw(c draw.Canvas) {
	size := c.Size()
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.Padding = clip(pp.Title, labelStyle, size.X), 4
	p.Title.TextStyle.Font, p.Title.TextStyle.Color = labelStyle.Font, ink

	const labelsAndTitle, gap = 55, 5
	width := size.X - labelsAndTitle - pp.y.roomForWords()
	setUpAxis(&p.X, clip(pp.x.Label, labelStyle, width), pp.x.ticks(func(label string) float64 {
		return float64((tickStyle.Width(label) + gap) / width)
	}))
	setUpAxis(&p.Y, clip(pp.y.Label, labelStyle, size.Y-labelsAndTitle), pp.y.ticks(func(string) float64 {
		return float64(tickStyle.Font.Size / (size.Y - labelsAndTitle))
	}))
	p.Add(pp)
	p.Draw(c)
}

func setUpAxis(axis *plot.Axis, label string, ticks plot.ConstantTicks) {
	axis.Min, axis.Max, axis.Padding = 0, 1, 0
	axis.Label.Text, axis.Label.Padding = label, 4
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = labelStyle.Font, ink
	axis.Tick.Marker, axis.Tick.Length = ticks, 4
	axis.Tick.Label.Font, axis.Tick.Label.Color = tickStyle.Font, ink
}

// Plot is gonum's call to draw inside the axes.
func (pp panelPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	if pp.z == nil { // a heat map has no lines behind it
		pp.drawLines(c, p.Y.Tick.Marker.Ticks(0, 1))
	}
	for _, series := range pp.Series {
		points := slices.DeleteFunc(slices.Clone(series.Points), func(p Point) bool { return !pp.x.shows(p.X) || !pp.y.shows(p.Y) })
		slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
		pp.svg.inSeries(series.Style, func() {
			switch series.Kind {
			case Bars:
				pp.drawBars(c, series, points)
			case Cells:
				pp.drawCells(c, points)
			default:
				pp.drawPoints(c, series, points)
			}
		})
	}
}

func (pp panelPlotter) drawLines(c draw.Canvas, levels []plot.Tick) {
	for _, tick := range levels {
		c.StrokeLine2(draw.LineStyle{Color: gridColor, Width: 0.5}, c.Min.X, c.Y(tick.Value), c.Max.X, c.Y(tick.Value))
	}
	for _, mark := range pp.Marks {
		pp.drawMark(c, mark)
	}
	for _, guide := range pp.Guides {
		pp.drawGuide(c, guide)
	}
}

// at returns the place of a value. A y that the scale cannot show, the end of an interval, goes to the edge.
func (pp panelPlotter) at(c draw.Canvas, x, y float64) vg.Point {
	height := 0.0
	if pp.y.shows(y) {
		height = min(max(pp.y.place(y), 0), 1)
	} else if y > 1 {
		height = 1
	}
	return vg.Point{X: c.X(pp.x.place(x)), Y: c.Y(height)}
}

func (pp panelPlotter) drawMark(c draw.Canvas, mark Tick) {
	if !pp.x.contains(mark.Value) {
		return
	}
	x := c.X(pp.x.place(mark.Value))
	c.StrokeLine2(draw.LineStyle{Color: faintInk, Width: 0.6, Dashes: []vg.Length{1, 2}}, x, c.Min.Y, x, c.Max.Y)
	style := textStyle(9, faintInk)
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: x - 2, Y: c.Min.Y + 4}, clip(mark.Label, style, c.Size().Y))
}

func (pp panelPlotter) drawGuide(c draw.Canvas, guide Guide) {
	var ends []vg.Point
	for _, warped := range []float64{pp.x.low, pp.x.high} {
		x := pp.x.unwarp(warped)
		y := guide.Slope * x
		if !pp.y.shows(y) {
			return
		}
		ends = append(ends, vg.Point{X: c.X(pp.x.place(x)), Y: c.Y(pp.y.place(y))})
	}
	style := draw.LineStyle{Color: faintInk, Width: 0.6}
	if guide.Dashed {
		style.Dashes = []vg.Length{3, 3}
	}
	c.StrokeLines(style, c.ClipLinesY(ends)...)
}

func (pp panelPlotter) drawPoints(c draw.Canvas, series Series, points []Point) {
	pp.drawBand(c, series, points)
	var centres []vg.Point
	for _, p := range points {
		centres = append(centres, pp.at(c, p.X, p.Y))
	}
	if series.Kind == Curve && len(centres) > 1 {
		c.StrokeLines(series.line(), centres)
	}
	for i, p := range points {
		if p.Low < p.High {
			drawInterval(c, series.color(), pp.at(c, p.X, p.Low), pp.at(c, p.X, p.High))
		}
		series.drawMarker(c, centres[i])
		if p.Doubtful {
			c.FillText(textStyle(11, series.color()), centres[i].Add(vg.Point{X: 4, Y: 1}), "?")
		}
		reach := vg.Point{X: 5, Y: 5}
		pp.svg.hint(vg.Rectangle{Min: centres[i].Sub(reach), Max: centres[i].Add(reach)}, p.Hint)
	}
}

// drawBand shades the points' bands. Its ends reach a little past them, so that a lone point has one too.
func (pp panelPlotter) drawBand(c draw.Canvas, series Series, points []Point) {
	var lower, upper []vg.Point
	for _, p := range points {
		if p.hasBand() {
			lower, upper = append(lower, pp.at(c, p.X, p.Band[0])), append(upper, pp.at(c, p.X, p.Band[1]))
		}
	}
	if len(lower) == 0 {
		return
	}
	past, last := vg.Point{X: 5}, len(lower)-1
	slices.Reverse(upper)
	c.FillPolygon(series.shade(), slices.Concat(
		[]vg.Point{upper[last].Sub(past), lower[0].Sub(past)}, lower, []vg.Point{lower[last].Add(past), upper[0].Add(past)}, upper))
}

func drawInterval(c draw.Canvas, colour color.Color, low, high vg.Point) {
	arm := vg.Point{X: 2.5}
	c.StrokeLines(draw.LineStyle{Color: colour, Width: 0.8},
		[]vg.Point{low, high}, []vg.Point{low.Sub(arm), low.Add(arm)}, []vg.Point{high.Sub(arm), high.Add(arm)})
}

func (pp panelPlotter) drawBars(c draw.Canvas, series Series, points []Point) {
	for _, p := range points {
		if p.Low < p.High {
			bar := vg.Rectangle{Min: pp.at(c, p.X-0.4, p.Low), Max: pp.at(c, p.X+0.4, p.High)}
			fillWithEdge(c, series.color(), bar)
			pp.svg.hint(bar, p.Hint)
		}
	}
}

// fillWithEdge gives a bar or a cell a white edge, so that neighbours stay apart whatever their colours look like.
func fillWithEdge(c draw.Canvas, colour color.Color, bar vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(bar.Path())
	c.SetLineStyle(draw.LineStyle{Color: color.White, Width: 0.4})
	c.Stroke(bar.Path())
}
