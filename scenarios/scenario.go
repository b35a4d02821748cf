// Package scenarios reads a scenario's TOML and returns the checked points to simulate.
package scenarios

import (
	"errors"

	"github.com/bufsim/bufsim/internal/settings"
)

// Overrides are the command line's changes to a scenario.
type Overrides struct {
	Set      []string // key=value; strings need no quotes
	Clients  []int    // replaces the scenario's client counts
	Variants []string // keeps only these variants
	Seed     *int64
}

// Scenario is a checked experiment.
type Scenario struct {
	// Name is the bundled name, or the file's name without its folder and ".toml".
	Name        string
	Title       string
	Description string
	Source      string // credit for the measured figures
	Clients     []int
	Fit         []string  // keys that calibration may change
	Variants    []Variant // never empty; the first is the baseline
	Sweep       []Axis
	Points      []Point // ordered by sweep, then variant, then clients
	Warnings    []string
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

// Point is one simulation and its place in the scenario.
type Point struct {
	settings.Point
	Variant  string
	Where    map[string]any // the value of each swept key, as in Axis.Values
	Measured *Measured      // nil if there is no real result
}

// Measured is a real system's result at a point.
type Measured struct {
	Throughput float64
	Runs       []float64
	Fitted     bool
}

// Entry is one line of the catalog.
type Entry struct {
	Kind    string // scenario, machine, release, workload or policy
	Name    string
	Summary string
}

// Load reads the file nameOrPath or, if there is none, the bundled scenario of that name.
func Load(nameOrPath string, o Overrides) (*Scenario, error) { return Parse(nameOrPath, nil, o) }

// Parse reads a scenario's text. The error has one line for each mistake.
func Parse(fileName string, text []byte, o Overrides) (*Scenario, error) {
	return nil, errors.ErrUnsupported
}

// TOML returns the scenario as commented text that runs as it is.
func (s *Scenario) TOML() string { return "" }

// Resolved returns every setting's final value, ready for JSON.
func (s *Scenario) Resolved() map[string]any { return nil }

// Catalog lists everything that is bundled.
func Catalog() []Entry { return nil }

// Keys returns the full name of every setting.
func Keys() []string { return nil }
