// Package scenario turns a scenario's text into the checked points to simulate, and writes it out again.
//
// The text passes through four forms: a tree of nodes that know their lines (package document),
// layers of checked settings (keys), a plan of variants and sweeps (plan), and the points, each
// with the user's settings laid over the presets' (resolve).
//
// Package scenarios supplies the bundled files, and is the front that other packages call.
package scenario

import (
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/settings"
)

// Scenario is a checked experiment.
type Scenario struct {
	// Name is the bundled name, or the file's name without its folder and ".toml".
	Name        string
	Title       string
	Description string
	Source      string    // credit for the measured figures
	Clients     []int     // in rising order
	Fit         []string  // keys that calibration may change
	Variants    []Variant // never empty; the first is the baseline
	Sweep       []Axis
	Points      []Point // ordered by sweep, then variant, then clients
	Warnings    []string

	text      string
	overrides plan.Overrides
	plan      *plan.Plan
	library   *presets.Library
}

// Variant is one of the designs that a scenario compares.
type Variant struct {
	Name        string
	Description string
}

// Axis is a swept key.
type Axis struct {
	Key    string
	Values []any // JSON values: int64, float64, bool or a canonical string
}

// Point is one simulation and its place in the scenario. Points that differ
// only in clients share their Setup, so change only a copy.
type Point struct {
	settings.Point
	Variant  string
	Measured *plan.Measured // nil if there is no real result

	Cell plan.Cell
}
