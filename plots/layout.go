package plots

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths are in points.
const (
	margin      vg.Length = 14
	sampleWidth vg.Length = 28 // of a legend entry's piece of line
)

// layout stacks a figure's title, panels, legend and caption from the top.
type layout struct {
	figure         Figure
	columns, rows  int
	panel          vg.Point // size of each
	title, caption []string
	legend         [][]legendEntry // its columns
	colours        *colourScale    // nil unless the figure has Cells
}

type legendEntry struct {
	Series
	lines []string
}

var (
	titleStyle   = textStyle(14, ink)
	legendStyle  = textStyle(10, ink)
	captionStyle = textStyle(9, faintInk)
)

func newLayout(f Figure) layout {
	if len(f.Panels) == 0 {
		f.Panels = []Panel{{}}
	}
	l := layout{figure: f, colours: f.colours(), panel: vg.Point{X: 380, Y: 280}}
	switch n := len(f.Panels); {
	case n == 1:
		l.columns, l.panel = 1, vg.Point{X: 600, Y: 360}
	case n == 2 || n == 4:
		l.columns = 2
	case n <= 9:
		l.columns = 3
	default:
		l.columns = 4
	}
	l.rows = (len(f.Panels) + l.columns - 1) / l.columns

	width := l.width() - 2*margin
	l.title, l.caption = wrap(f.Title, titleStyle, width), wrap(f.Caption, captionStyle, width)
	const mostEntries = 40
	var entries []legendEntry
	for i, series := range f.legend() {
		if i == mostEntries {
			l.caption = append(l.caption, "The legend leaves out the remaining series.")
			break
		}
		label := series.Name
		if series.Description != "" {
			label += ": " + series.Description
		}
		entries = append(entries, legendEntry{series, wrap(label, legendStyle, width-sampleWidth-margin)})
	}
	l.legend = inColumns(entries, width)
	return l
}

// inColumns folds a long legend of short entries.
func inColumns(entries []legendEntry, width vg.Length) [][]legendEntry {
	const longestColumn = 6
	if len(entries) <= longestColumn {
		return [][]legendEntry{entries}
	}
	columns := max(int(width/columnWidth(entries)), 1)
	return slices.Collect(slices.Chunk(entries, max((len(entries)+columns-1)/columns, longestColumn/2)))
}

func columnWidth(entries []legendEntry) (width vg.Length) {
	for _, entry := range entries {
		for _, line := range entry.lines {
			width = max(width, legendStyle.Width(line))
		}
	}
	return sampleWidth + width + 2*margin
}

func (l layout) legendHeight() (tallest vg.Length) {
	for _, column := range l.legend {
		lines := 0
		for _, entry := range column {
			lines += len(entry.lines)
		}
		tallest = max(tallest, textHeight(legendStyle, lines))
	}
	return tallest
}

func (l layout) width() vg.Length { return margin + vg.Length(l.columns)*(l.panel.X+margin) }

func (l layout) height() vg.Length {
	height := 3*margin + textHeight(titleStyle, len(l.title)) + vg.Length(l.rows)*(l.panel.Y+margin)
	if l.colours != nil {
		height += keyHeight
	}
	return height + l.legendHeight() + textHeight(captionStyle, len(l.caption))
}

func textHeight(style text.Style, lines int) vg.Length {
	return 1.4 * style.Font.Size * vg.Length(lines)
}

func (l layout) draw(canvas vg.Canvas) {
	c := draw.NewCanvas(canvas, l.width(), l.height())
	c.SetColor(color.White)
	c.Fill(c.Path())
	top := c.Max.Y - margin
	write := func(style text.Style, left vg.Length, lines []string) {
		for _, line := range lines {
			top -= textHeight(style, 1)
			c.FillText(style, vg.Point{X: left, Y: top}, line)
		}
	}

	write(titleStyle, margin, l.title)
	top -= margin
	x, y := l.figure.scales()
	svg, _ := canvas.(*svgCanvas)
	for i, panel := range l.figure.Panels {
		corner := vg.Point{
			X: margin + vg.Length(i%l.columns)*(l.panel.X+margin),
			Y: top - l.panel.Y - vg.Length(i/l.columns)*(l.panel.Y+margin),
		}
		area := vg.Rectangle{Min: corner, Max: corner.Add(l.panel)}
		panelPlotter{panel, x, y, l.colours, svg}.draw(draw.Canvas{Canvas: canvas, Rectangle: area})
	}
	top -= vg.Length(l.rows)*(l.panel.Y+margin) - margin/2
	if l.colours != nil {
		top -= keyHeight
		l.colours.drawKey(c, vg.Point{X: (l.width() - keyWidth) / 2, Y: top})
	}
	left, legendTop := margin, top
	for _, column := range l.legend {
		top = legendTop
		for _, entry := range column {
			entry.drawSample(c, vg.Point{X: left + sampleWidth/2, Y: top - legendStyle.Font.Size})
			write(legendStyle, left+sampleWidth+margin/2, entry.lines)
		}
		left += columnWidth(column)
	}
	top = legendTop - l.legendHeight() - margin/2
	write(captionStyle, margin, l.caption)
}

// drawSample draws what stands for s in a legend.
func (s Series) drawSample(c draw.Canvas, centre vg.Point) {
	switch s.Kind {
	case Bars:
		half := vg.Point{X: sampleWidth / 3, Y: 5}
		fillWithEdge(c, s.color(), vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)})
		return
	case Curve:
		c.StrokeLine2(s.line(), centre.X-sampleWidth/2, centre.Y, centre.X+sampleWidth/2, centre.Y)
	}
	s.drawMarker(c, centre)
}
