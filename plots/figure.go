// Package plots draws figures from plain series, as SVG, PNG or PDF.
//
// It takes any numbers and any text: a point that an axis cannot show, such as
// NaN or zero on a logarithmic scale, is left out, and text is never markup.
package plots

// Figure is one or more panels with the same axes and one legend.
type Figure struct {
	Title   string
	Caption string // small print under the legend
	X, Y    Axis
	Panels  []Panel
	// Hollow is the legend's word for what HollowDots show.
	Hollow string
	// Z is the scale of the colours of Cells. With a Guide of slope 0 they diverge from white at zero.
	Z Axis
}

// Axis describes a scale. Its limits come from the points of all panels.
type Axis struct {
	Label    string
	Log      bool
	FromZero bool   // a linear scale includes zero
	Suffix   string // after each number, such as "%"
	// Ticks replace the automatic ones. Labels that would overlap are dropped.
	Ticks []Tick
}

// Tick is a labelled value on an axis.
type Tick struct {
	Value float64
	Label string
}

// Panel is one chart of a figure.
type Panel struct {
	Title  string
	Series []Series
	Marks  []Tick  // vertical lines, such as the number of cores
	Guides []Guide // straight lines to read the series against
}

// Guide is the line y = Slope*x. Unless Slope is 0, both axes must be on the same kind of scale.
type Guide struct {
	Slope  float64
	Dashed bool
}

// Series is a set of points that are drawn alike.
type Series struct {
	Name        string
	Description string // shown in the legend
	// Style picks the colour, marker and dashes, from 0 up. Series with the
	// same Style share the first one's entry in the legend.
	Style  int
	Kind   Kind
	Points []Point
	// Grade, from above 0 to 1, takes the colour from a scale instead of from Style, for series that have an order.
	Grade float64
}

// Kind is a way to draw a series.
type Kind int

// The ways to draw a series.
const (
	Curve      Kind = iota // markers joined by a line
	Dots                   // markers alone
	HollowDots             // larger, open markers, which leave a Curve visible
	Bars                   // a bar from Low to High at each X; X counts 0, 1, 2, ...
	Cells                  // a heat map: a rectangle at each X and Y, which both count 0, 1, 2, ...
)

// Point is a value, with an interval if Low is less than High.
type Point struct {
	X, Y      float64
	Low, High float64
	Band      [2]float64 // a wider range, shaded along a Curve if its ends differ
	Doubtful  bool       // drawn with a question mark
	Hint      string     // shown on hover in SVG
	Z         float64    // the value of one of Cells, which is crossed out if that is NaN
}

func (p Point) hasBand() bool { return p.Band[0] < p.Band[1] }

// legend returns the first series of each style.
func (f Figure) legend() []Series {
	var entries []Series
	seen := map[int]bool{}
	hollow := false
	for _, panel := range f.Panels {
		for _, series := range panel.Series {
			if len(series.Points) == 0 || series.Kind == Cells {
				continue
			}
			hollow = hollow || series.Kind == HollowDots
			if !seen[series.Style] {
				seen[series.Style] = true
				entries = append(entries, series)
			}
		}
	}
	if hollow && f.Hollow != "" {
		entries = append(entries, Series{Name: f.Hollow, Style: neutralStyle, Kind: HollowDots})
	}
	return entries
}
