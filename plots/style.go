package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// palette is Okabe and Ito's, which stays distinct under the common kinds of
// colour blindness. Markers and dashes differ too, for print in grey.
var palette = []color.Color{
	rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000), rgb(0xf0e442),
}

var (
	ink       = rgb(0x222222)
	faintInk  = rgb(0x666666)
	gridColor = rgb(0xe4e4e4)
)

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// neutralStyle is for a legend entry that speaks of all series.
const neutralStyle = -1

var dashes = [][]vg.Length{nil, {6, 2}, {2, 2}, {7, 2, 2, 2}, {10, 3}}

// markers are regular polygons: circle, square, triangle, diamond, inverted triangle, pentagon, arrowhead.
var markers = []struct {
	corners      int
	turn, radius float64 // turn is in degrees; radius evens out the areas
}{{16, 0, 1}, {4, 45, 1.25}, {3, 90, 1.4}, {4, 0, 1.3}, {3, 270, 1.4}, {5, 90, 1.15}, {3, 0, 1.4}}

func (s Series) color() color.Color {
	if s.Style < 0 {
		return faintInk
	}
	if s.Grade > 0 {
		const beforeYellow = 0.8
		return rising.at(float64(beforeYellow * s.Grade))
	}
	if s.Kind == Bars {
		return palette[s.Style%len(palette)]
	}
	return palette[s.Style%(len(palette)-1)] // a thin yellow line vanishes on white
}

// shade is faint enough for several to lie over each other.
func (s Series) shade() color.Color {
	shade := color.NRGBAModel.Convert(s.color()).(color.NRGBA)
	shade.A = 28
	return shade
}

func (s Series) line() draw.LineStyle {
	line := draw.LineStyle{Color: s.color(), Width: 1.4}
	if s.Grade <= 0 { // graded colours differ in grey as they are
		line.Dashes = dashes[max(s.Style, 0)%len(dashes)]
	}
	return line
}

func (s Series) drawMarker(c draw.Canvas, at vg.Point) {
	// The shapes shift against the colours each time those start again.
	style := max(s.Style, 0)
	shape := markers[(style+style/len(markers))%len(markers)]
	radius := 2.7 * shape.radius
	if s.Kind == HollowDots {
		radius *= 1.7
	}
	var outline vg.Path
	for i := range shape.corners {
		sin, cos := math.Sincos((shape.turn/180 + 2*float64(i)/float64(shape.corners)) * math.Pi)
		outline.Line(at.Add(vg.Point{X: vg.Length(radius * cos), Y: vg.Length(radius * sin)}))
	}
	outline[0].Type = vg.MoveComp
	outline.Close()
	c.SetLineStyle(draw.LineStyle{Color: s.color(), Width: 1.1})
	if s.Kind == HollowDots {
		c.Stroke(outline)
	} else {
		c.Fill(outline)
	}
}
