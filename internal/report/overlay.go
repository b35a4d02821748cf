package report

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/bufsim/bufsim/plots"
)

const (
	// maxCurves of a swept key are about as many as can be told apart.
	maxCurves = 24
	// The shaded ranges of more curves than this, of a swept key, would hide each other.
	maxBands = 3
)

// defaultOverlay returns what gets a curve for each value: that which leaves the fewest panels.
// The variants come first among equals, since they are what a scenario sets out to compare.
func (v *View) defaultOverlay() dimension {
	overlay := dimensions(v.Results)[len(v.Sweep)] // the variant
	for _, d := range varying(v.Results, v.xName()) {
		if len(d.values) > len(overlay.values) {
			overlay = d
		}
	}
	return overlay
}

// Overlay draws a curve for each value of a swept key, of "clients" or of "variant". All else gets panels.
func (v *View) Overlay(name string) error {
	choices := slices.DeleteFunc(dimensions(v.Results), func(d dimension) bool { return d.name == v.xName() })
	overlay, err := findDimension("--overlay", name, choices)
	if err != nil {
		return fmt.Errorf("%w, since %s lies along the x axis", err, Printable(v.xName()))
	}
	v.overlay = overlay
	return nil
}

func (v *View) overlaysVariants() bool { return v.overlay.name == byVariant }

func (v *View) showsBands() bool { return v.overlaysVariants() || len(v.overlay.values) <= maxBands }

func (v *View) curvePanels() []panel {
	if v.overlaysVariants() {
		return v.panels
	}
	return v.panelsOver(v.xName(), v.overlay.name)
}

// emptyCurves returns a series for each value that is drawn, and their positions by value.
func (v *View) emptyCurves() (curves []plots.Series, positions map[string]int) {
	if v.overlaysVariants() {
		for i, variant := range v.Variants {
			curves = append(curves, plots.Series{Name: variant.Name, Description: variant.Description, Style: i})
		}
		return curves, v.style
	}
	drawn := v.overlay
	if all := v.overlay.values; len(all) > maxCurves {
		drawn.values = make([]string, maxCurves)
		for i := range drawn.values {
			drawn.values[i] = all[i*(len(all)-1)/(maxCurves-1)]
		}
	}
	// Many amounts read best in colours that have an order too.
	isWord := func(value string) bool { return value == "" || !unicode.IsDigit(rune(value[0])) }
	graded := len(drawn.values) > maxBands && !slices.ContainsFunc(drawn.values, isWord)
	for i, value := range drawn.values {
		curves = append(curves, plots.Series{Name: drawn.label(value), Style: i})
		if graded {
			curves[i].Grade = max(float64(i)/float64(len(drawn.values)-1), 0.01) // 0 would mean no grade
		}
	}
	return curves, drawn.positions()
}

// overlayNote ends the caption of a figure whose curves are not the variants.
func (v *View) overlayNote() (note string) {
	if v.overlaysVariants() {
		return ""
	}
	if all := len(v.overlay.values); all > maxCurves {
		note = fmt.Sprintf(" These are %d of the %d values of %s; bufsim plot --where KEY=VALUE draws others.", maxCurves, all, v.overlay.name)
	}
	return note + v.variantsNote()
}
