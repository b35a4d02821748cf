package plots

import (
	"bytes"
	"fmt"
	"io"

	"gonum.org/v1/plot/vg"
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
