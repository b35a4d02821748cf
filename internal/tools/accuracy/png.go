package main

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"slices"

	"github.com/bufsim/bufsim/plots"
)

// draw writes a figure as a PNG that is small enough to commit.
func (p project) draw(stem string, figure plots.Figure) error {
	image, err := figure.Render(plots.PNG)
	if err != nil {
		return err
	}
	if image, err = withPalette(image); err != nil {
		return err
	}
	return p.write(stem+".png", image)
}

// withPalette shrinks a PNG by keeping its 256 commonest colours. In a plot the others are only smoothed edges.
func withPalette(file []byte) ([]byte, error) {
	full, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	bounds, counts := full.Bounds(), map[color.RGBA]int{}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			counts[color.RGBAModel.Convert(full.At(x, y)).(color.RGBA)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], bytes.Compare([]byte{a.R, a.G, a.B, a.A}, []byte{b.R, b.G, b.B, b.A}))
	})
	small := image.NewPaletted(bounds, nil)
	for _, c := range colours[:min(len(colours), 256)] {
		small.Palette = append(small.Palette, c)
	}
	draw.Draw(small, bounds, full, bounds.Min, draw.Src)
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&out, small)
	return out.Bytes(), err
}
