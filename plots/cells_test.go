package plots

import (
	"bytes"
	"math"
	"slices"
	"testing"
)

func heatMap(values ...float64) Figure {
	cells := Series{Kind: Cells}
	for i, z := range values {
		cells.Points = append(cells.Points, Point{X: float64(i), Z: z})
	}
	return Figure{Panels: []Panel{{Series: []Series{cells}}}}
}

func TestCellsTakeAnyNumbers(t *testing.T) {
	for _, values := range [][]float64{{}, {0}, {1, 1}, {-1, -1}, {math.NaN()}, {math.Inf(1), 1}, {-1e90, 1e90}, {1e15, 1e15 + 1}} {
		for _, z := range []Axis{{}, {Log: true}, {FromZero: true}} {
			f := heatMap(values...)
			f.Z, f.Panels[0].Guides = z, make([]Guide, len(values)%2)
			svg := render(t, f, SVG)
			texts(t, svg) // which checks that it is well-formed
			if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
				t.Errorf("%v on %+v:\n%s", values, z, svg)
			}
		}
	}
}

func TestCellsShowTheirValuesIfAllHaveRoom(t *testing.T) {
	if got := texts(t, render(t, heatMap(123456, 0.5), SVG)); !slices.Contains(got, "123k") || !slices.Contains(got, "0.5") {
		t.Errorf("the texts are %q", got)
	}
	if got := texts(t, render(t, heatMap(slices.Repeat([]float64{123456, 1}, 25)...), SVG)); slices.Contains(got, "123k") || slices.Contains(got, "1") {
		t.Errorf("crowded cells have the texts %q", got)
	}
}

func TestColoursDivergeFromZeroAndDoNotMagnifyNoise(t *testing.T) {
	changes := heatMap(-5, -20)
	changes.Panels[0].Guides = []Guide{{}}
	if z := changes.colours(); z.place(0) != 0.5 || !slices.Equal(z.ramp, diverging) {
		t.Errorf("zero is at %v of the colours", z.place(0))
	}
	level := heatMap(999, 1000)
	level.Z.FromZero = true
	if z := level.colours(); z.place(999) < 0.95 {
		t.Errorf("a loss of 0.1%% is at %v of the colours", z.place(999))
	}
}
