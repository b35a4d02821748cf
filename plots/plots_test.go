package plots

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

func curve(points ...Point) Figure {
	return Figure{
		Title: "Title", X: Axis{Label: "clients", Log: true}, Y: Axis{Label: "tps"},
		Panels: []Panel{{Series: []Series{{Name: "HEAD", Points: points}}, Marks: []Tick{{16, "16 cores"}}, Guides: []Guide{{}}}},
	}
}

func render(t *testing.T, f Figure, format Format) []byte {
	t.Helper()
	image, err := f.Render(format)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

// texts returns the pieces of text in an SVG, which must be well-formed.
func texts(t *testing.T, svg []byte) []string {
	t.Helper()
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, svg)
		}
		if text, ok := token.(xml.CharData); ok {
			found = append(found, string(text))
		}
	}
}

func TestAwkwardNumbersAreDrawnOrLeftOut(t *testing.T) {
	for name, f := range map[string]Figure{
		"no panels":   {},
		"no points":   curve(),
		"a lone 1":    curve(Point{X: 1, Y: 1}),
		"zeros":       curve(Point{}, Point{X: 2}),
		"not numbers": curve(Point{X: math.NaN(), Y: 1}, Point{X: 2, Y: math.Inf(1)}, Point{X: 4, Y: 1, Low: math.Inf(-1), High: math.Inf(1)}),
		"far apart":   curve(Point{X: 1e-90, Y: -1e90}, Point{X: 1e90, Y: 1e90}),
		"close":       curve(Point{X: 1, Y: 1e15}, Point{X: math.Nextafter(1, 2), Y: 1e15 + 1}),
	} {
		svg := render(t, f, SVG)
		texts(t, svg) // which checks that it is well-formed
		if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
			t.Errorf("%s:\n%s", name, svg)
		}
		if _, err := png.DecodeConfig(bytes.NewReader(render(t, f, PNG))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	f := curve(Point{X: 1, Y: 1, Hint: "</title><script>"})
	f.Title, f.Caption = "<script>a&b</script>", "nul\x00 and \xff"
	got := texts(t, render(t, f, SVG))
	for _, want := range []string{f.Title, "</title><script>", "nul and \ufffd"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
}

func TestALogAxisSpacesDoublingsEvenly(t *testing.T) {
	x, _ := curve(Point{X: 1}, Point{X: 64}).scales()
	if low, high := x.place(2)-x.place(1), x.place(64)-x.place(32); math.Abs(low-high) > 1e-12 || low < 0.1 {
		t.Errorf("1 to 2 takes %v of the axis, 32 to 64 takes %v", low, high)
	}
}

func TestAnAxisFromZeroStillShowsNegativeValues(t *testing.T) {
	f := curve(Point{X: 1, Y: 5}, Point{X: 2, Y: 10})
	f.Y.FromZero = true
	if _, y := f.scales(); y.place(0) != 0 {
		t.Errorf("zero is at %v of the axis", y.place(0))
	}
	f.Panels[0].Series[0].Points[0].Y = -5
	if _, y := f.scales(); !y.contains(-5) {
		t.Errorf("-5 is at %v of the axis", y.place(-5))
	}
}

func TestCrowdedLabelsAreDropped(t *testing.T) {
	f := curve(Point{X: 1}, Point{X: 1001})
	f.X.Ticks = []Tick{{1, "first"}, {1000, "kept"}, {1001, "crowded"}}
	if got := strings.Join(texts(t, render(t, f, SVG)), " "); !strings.Contains(got, "kept") || strings.Contains(got, "crowded") {
		t.Errorf("the labels are %q", got)
	}
}

func TestTheSameFigureGivesTheSameBytes(t *testing.T) {
	f := curve(Point{X: 1, Y: 2, Low: 1, High: 3}, Point{X: 32, Y: 5, Doubtful: true})
	f.Title = "45 µs ± 2, 日本"
	for _, format := range []Format{SVG, PNG, PDF} {
		if first := render(t, f, format); !bytes.Equal(first, render(t, f, format)) {
			t.Errorf("two drawings as %s differ", format)
		}
	}
}
