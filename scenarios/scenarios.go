// Package scenarios holds the bundled scenarios and presets, and reads a
// scenario's TOML into the checked points to simulate.
//
// docs/how-to/write-a-scenario.md describes the format, and docs/reference/keys.md every key. To simulate
// a scenario from Go, use Load and Run in the package at the module's root.
package scenarios

import (
	"embed"
	"sync"

	"github.com/bufsim/bufsim/internal/scenario"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/scenario/plan"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/policies"
)

//go:embed defaults.toml ensemble.csv */*.toml
var files embed.FS

var (
	bundled = presets.New(keys.Setup, files)
	catalog = sync.OnceValue(func() []scenario.Entry { return scenario.Catalog(bundled) })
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

	checked scenario.Scenario // what the fields above leave out
}

// Resolved returns every setting's final value, ready for JSON. The tables are
// those of the first point, and each variant lists the keys in which it differs.
func (s *Scenario) Resolved() map[string]any { return s.internal().Resolved() }

// TOML returns the scenario as commented text that runs as it is. The keys that
// it leaves to the presets stand in their tables as comments, ready to change.
func (s *Scenario) TOML() string { return s.internal().TOML() }

// Text returns the file's text, comments and all, with the values from With,
// --set and --seed written into it. Its clients, variants and sweep are the file's.
func (s *Scenario) Text() string { return s.internal().Text() }

// With returns the same scenario with these keys set in the file's own tables.
// Values are spelled as for --set, and replace a --set of the same key.
func (s *Scenario) With(values map[string]string) (*Scenario, error) {
	return public(s.checked.With(values))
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
	Measured *Measured // nil if there is no real result

	cell plan.Cell
}

// Where returns the value of each swept key at p, as Axis.Values holds it.
func (p Point) Where() map[string]any { return p.cell.Where() }

// Origin says what p's settings owe to its scenario.
//
// Deprecated: It returns an internal type, for bufsim's own reports. To see how far
// a point can be trusted, use its Range90 in the results of bufsim.Run.
func (p Point) Origin() settings.Origin { return p.cell.Origin(p.Point, p.Variant) }

// Alternatives returns what a member of the ensemble, counted from 0, has in place of p's fitted
// constants and automatic OIDs. What the scenario sets stays.
//
// Deprecated: It returns an internal type. Use bufsim run --ensemble, or set the constants with [Overrides].
func (p Point) Alternatives(member int) ([]settings.Alternative, error) {
	return p.internal().Alternatives(bundled, member)
}

// Measured is a real system's result at a point.
type Measured struct {
	Throughput float64
	Runs       []float64
	Fitted     bool
	// Calibration says that the presets' constants were fitted with this figure among the others.
	Calibration bool
}

// Overrides are the command line's changes to a scenario.
type Overrides struct {
	Set      []string // key=value; strings need no quotes, and key=[a,b] sweeps
	Clients  []int    // replaces the scenario's client counts
	Variants []string // keeps only these variants
	Seed     *int64
	Machine  string // a bundled machine that takes the place of the file's
}

// Entry is one line of the catalog.
type Entry struct {
	Kind    string // scenario, curve, machine, release, workload, disk, kernel or policy
	Name    string
	Summary string
}

// Load reads the file nameOrPath or, if there is none, the bundled scenario of that name.
func Load(nameOrPath string, o Overrides) (*Scenario, error) {
	return public(scenario.Load(bundled, nameOrPath, plan.Overrides(o)))
}

// Parse reads a scenario's text, which messages call fileName. The error has one line for each mistake.
func Parse(fileName string, text []byte, o Overrides) (*Scenario, error) {
	return public(scenario.Parse(bundled, fileName, text, plan.Overrides(o)))
}

// Catalog lists everything that is bundled, kind by kind. Releases come oldest first.
func Catalog() []Entry {
	return convert(catalog(), func(e scenario.Entry) Entry { return Entry(e) })
}

// Keys returns the full name of every setting.
func Keys() []string { return keys.Setup.Names() }

// FindPolicy returns a policy by its name in any letter case, even one that is for replay only.
func FindPolicy(name string) (policies.Design, error) { return scenario.FindPolicy(name) }

// Numeric returns the value of a numeric key at a point, and its allowed range.
// All three are in the measure of the key's field: sim.Time's ticks, bytes,
// pages or a plain number. A key left at "auto" has the value 0.
//
// Deprecated: It takes an internal type. Read a setting from [Scenario.Resolved], or a swept one from [Point.Where].
func Numeric(p settings.Point, key string) (value, low, high float64, ok bool) {
	return keys.Numeric(p, key)
}

// Spell writes a value as [Scenario.With] and --set take it, brought into the key's range and rounded to
// four significant figures. The value is in the measure of the key's field: sim.Time's ticks, bytes, pages or a plain number.
func Spell(key string, value float64) string { return keys.Spell(key, value) }
