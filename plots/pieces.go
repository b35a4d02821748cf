package plots

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Piece is a panel or a legend entry, for a web page that lays them out itself.
type Piece struct {
	Title, Description string // plain text
	Style              int    // of a legend entry; below 0 if it stands for no one series
	SVG                string // an <svg> element, in which each series is a <g data-series="Style">
}

// Pieces returns the panels and the legend of f, drawn small enough for a phone.
func (f Figure) Pieces() (panels, legend []Piece) {
	x, y := f.scales()
	z := f.colours()
	for _, panel := range f.Panels {
		const width, height = 340, 260
		svg, title := newSVGCanvas(width, height), panel.Title
		panel.Title = ""
		panelPlotter{panel, x, y, z, svg}.draw(draw.Crop(draw.NewCanvas(svg, width, height), 2, -8, 2, -8))
		panels = append(panels, Piece{Title: title, SVG: svg.String()})
	}
	for _, series := range f.legend() {
		const height = 14
		svg := newSVGCanvas(sampleWidth, height)
		series.drawSample(draw.NewCanvas(svg, sampleWidth, height), vg.Point{X: sampleWidth / 2, Y: height / 2})
		legend = append(legend, Piece{series.Name, series.Description, series.Style, svg.String()})
	}
	if z != nil {
		svg := newSVGCanvas(keyWidth, keyHeight)
		z.drawKey(draw.NewCanvas(svg, keyWidth, keyHeight), vg.Point{})
		legend = append(legend, Piece{Style: neutralStyle, SVG: svg.String()})
	}
	return panels, legend
}
