package plots

import (
	"image/color"
	"math"
)

// ramp is colours that blend into each other, evenly spaced.
type ramp []uint32

var (
	// rising is viridis, which gets steadily lighter, so that it also reads in grey.
	rising = ramp{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
	// diverging goes from the palette's red through white to its blue.
	diverging = ramp{0xd55e00, 0xf7f7f7, 0x0072b2}
)

// at returns the colour at a place from 0 to 1.
func (r ramp) at(place float64) color.RGBA {
	along := float64(min(max(place, 0), 1) * float64(len(r)-1))
	stop := min(int(along), len(r)-2)
	channel := func(shift int) uint8 {
		from, to := float64(uint8(r[stop]>>shift)), float64(uint8(r[stop+1]>>shift))
		return uint8(math.Round(from + float64((along-float64(stop))*(to-from))))
	}
	return color.RGBA{R: channel(16), G: channel(8), B: channel(0), A: math.MaxUint8}
}

// inkOn returns the colour for text on a background.
func inkOn(background color.Color) color.Color {
	const dark = 128
	if color.GrayModel.Convert(background).(color.Gray).Y < dark {
		return color.White
	}
	return ink
}
