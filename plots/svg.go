package plots

import (
	"fmt"
	"html"
	"image"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// svgCanvas stands in for gonum's, which cannot name a group or attach a hint.
// As everywhere in gonum, y grows upwards.
type svgCanvas struct {
	width, height vg.Length
	body          strings.Builder
	pen
	pushed []pen
}

type pen struct {
	opacity   string // of a fill; empty if it is opaque
	colour    string
	width     vg.Length
	dashes    string
	transform string
}

func newSVGCanvas(width, height vg.Length) *svgCanvas {
	c := &svgCanvas{width: width, height: height}
	vg.Initialize(c)
	return c
}

func (c *svgCanvas) String() string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]spt" height="%[2]spt" viewBox="0 -%[2]s %[1]s %[2]s" `+
		`font-family="Liberation Sans, Arial, Helvetica, sans-serif">`+"\n%[3]s</svg>\n", short(c.width), short(c.height), c.body.String())
}

func (c *svgCanvas) WriteTo(w io.Writer) (int64, error) {
	n, err := io.WriteString(w, c.String())
	return int64(n), err
}

// inSeries groups what draw draws. Like hint, it may be called on nil, for the other formats.
func (c *svgCanvas) inSeries(style int, draw func()) {
	if c != nil {
		fmt.Fprintf(&c.body, "<g data-series=\"%d\">\n", style)
		defer c.body.WriteString("</g>\n")
	}
	draw()
}

// hint shows text while the pointer is over an area.
func (c *svgCanvas) hint(area vg.Rectangle, text string) {
	if c == nil || text == "" {
		return
	}
	var lines []string
	for _, line := range strings.Split(text, "\n") {
		lines = append(lines, html.EscapeString(oneLine(line)))
	}
	fmt.Fprintf(&c.body, `<rect class="hint" x="%s" y="%s" width="%s" height="%s" fill="none" pointer-events="all"><title>%s</title></rect>`+"\n",
		short(area.Min.X), short(-area.Max.Y), short(area.Size().X), short(area.Size().Y), strings.Join(lines, "\n"))
}

func (c *svgCanvas) SetLineWidth(width vg.Length) { c.pen.width = width }

func (c *svgCanvas) SetLineDash(pattern []vg.Length, _ vg.Length) {
	c.dashes = ""
	for _, length := range pattern {
		c.dashes += short(length) + " "
	}
}

func (c *svgCanvas) SetColor(colour color.Color) {
	plain := color.NRGBAModel.Convert(colour).(color.NRGBA)
	c.colour, c.opacity = fmt.Sprintf("#%02x%02x%02x", plain.R, plain.G, plain.B), ""
	if plain.A < math.MaxUint8 {
		c.opacity = fmt.Sprintf("%.2f", float64(plain.A)/math.MaxUint8)
	}
}

func (c *svgCanvas) Rotate(radians float64) {
	c.transform += "rotate(" + short(vg.Length(-radians*180/math.Pi)) + ") "
}

func (c *svgCanvas) Translate(by vg.Point) { c.transform += "translate(" + position(by) + ") " }

func (c *svgCanvas) Scale(x, y float64) { c.transform += fmt.Sprintf("scale(%g %g) ", x, y) }

func (c *svgCanvas) Push() { c.pushed = append(c.pushed, c.pen) }

func (c *svgCanvas) Pop() {
	last := len(c.pushed) - 1
	c.pen, c.pushed = c.pushed[last], c.pushed[:last]
}

func (c *svgCanvas) Stroke(path vg.Path) {
	fmt.Fprintf(&c.body, `<path d="%s" fill="none" stroke="%s" stroke-width="%s"%s%s/>`+"\n", pathData(path),
		c.colour, short(c.pen.width), attribute("stroke-dasharray", c.dashes), attribute("transform", c.transform))
}

func (c *svgCanvas) Fill(path vg.Path) {
	fmt.Fprintf(&c.body, `<path d="%s" fill="%s"%s%s/>`+"\n", pathData(path), c.colour, attribute("fill-opacity", c.opacity), attribute("transform", c.transform))
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	// The layout holds even where the reader has only a wider font. Other
	// scripts are left alone, because this font cannot measure them.
	width := ""
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 }) {
		width = attribute("textLength", short(face.Width(text))) + ` lengthAdjust="spacingAndGlyphs"`
	}
	fmt.Fprintf(&c.body, `<text x="%s" y="%s" font-size="%s" fill="%s"%s%s>%s</text>`+"\n", short(at.X), short(-at.Y),
		short(face.Font.Size), c.colour, width, attribute("transform", c.transform), html.EscapeString(oneLine(text)))
}

// DrawImage completes gonum's interface; no figure holds an image.
func (c *svgCanvas) DrawImage(vg.Rectangle, image.Image) {}

// pathData takes straight lines only, which is all that figures draw.
func pathData(path vg.Path) string {
	var data strings.Builder
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			data.WriteString("M" + position(part.Pos))
		case vg.CloseComp:
			data.WriteString("Z")
		default:
			data.WriteString("L" + position(part.Pos))
		}
	}
	return data.String()
}

func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(` %s="%s"`, name, strings.TrimSpace(value))
}

func position(p vg.Point) string { return short(p.X) + " " + short(-p.Y) }

// short rounds to hundredths, in two steps: layouts often land exactly on a
// half, where the last bit, which differs among processors, would decide.
func short(length vg.Length) string {
	hundredths := math.Round(math.Round(float64(length)*1e7) / 1e5)
	if hundredths == 0 {
		return "0" // not -0
	}
	return strconv.FormatFloat(hundredths/100, 'f', -1, 64)
}
