package plots

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// Format is a kind of image file, named by its extension.
type Format string

// The kinds of image file.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// Render returns f as an image file. The same figure gives the same bytes.
func (f Figure) Render(format Format) ([]byte, error) {
	l := newLayout(f)
	var canvas interface {
		vg.Canvas
		io.WriterTo
	}
	switch format {
	case SVG:
		canvas = newSVGCanvas(l.width(), l.height())
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(l.width(), l.height()), vgimg.UseDPI(144))}
	case PDF:
		canvas = pdfCanvas{vgpdf.New(l.width(), l.height())}
	default:
		return nil, fmt.Errorf("cannot draw %q; choose from svg, png, pdf", format)
	}
	l.draw(canvas)
	var file bytes.Buffer
	_, err := canvas.WriteTo(&file)
	return file.Bytes(), err
}

func init() {
	// Without these a PDF holds the time of day, and objects in random order.
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultCatalogSort(true)
}

// pdfCanvas converts text to the encoding that gonum declares for its fonts.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, s string) {
	var encoded []byte
	for _, r := range s {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	c.Canvas.FillString(face, at, string(encoded))
}

// Piece is a panel or a legend entry, for a web page that lays them out itself.
type Piece struct {
	Title, Description string // plain text
	Style              int    // of a legend entry; below 0 if it stands for no one series
	SVG                string // an <svg> element, in which each series is a <g data-series="Style">
}

// Pieces returns the panels and the legend of f, drawn small enough for a phone.
func (f Figure) Pieces() (panels, legend []Piece) {
	x, y := f.scales()
	for _, panel := range f.Panels {
		const width, height = 340, 260
		svg, title := newSVGCanvas(width, height), panel.Title
		panel.Title = ""
		panelPlotter{panel, x, y, svg}.draw(draw.Crop(draw.NewCanvas(svg, width, height), 2, -8, 2, -8))
		panels = append(panels, Piece{Title: title, SVG: svg.String()})
	}
	for _, series := range f.legend() {
		const height = 14
		svg := newSVGCanvas(sampleWidth, height)
		series.drawSample(draw.NewCanvas(svg, sampleWidth, height), vg.Point{X: sampleWidth / 2, Y: height / 2})
		legend = append(legend, Piece{series.Name, series.Description, series.Style, svg.String()})
	}
	return panels, legend
}
