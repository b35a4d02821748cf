// Package scenarios reads a scenario's TOML and returns the checked points to simulate.
//
// A file passes through four forms: a tree of nodes that know their lines
// (document.go), layers of checked settings (layer.go), a plan of variants and
// sweeps (plan.go), and the points (points.go). The keys themselves are the
// struct tags of internal/settings (keys.go).
package scenarios

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/savedtext"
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
	overrides Overrides
	plan      *plan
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

	cell    cell
	variant int
}

// Where returns the value of each swept key at p, as Axis.Values holds it.
func (p Point) Where() map[string]any {
	where := map[string]any{}
	for a, i := range p.cell.choices() {
		where[a.key.name] = a.labels[i]
	}
	return where
}

// Measured is a real system's result at a point.
type Measured struct {
	Throughput float64
	Runs       []float64
	Fitted     bool
	// Calibration says that the presets' constants were fitted with this figure among the others.
	Calibration bool
}

// Load reads the file nameOrPath or, if there is none, the bundled scenario of that name.
func Load(nameOrPath string, o Overrides) (*Scenario, error) {
	text, err := readFile(nameOrPath)
	if err == nil && nameOrPath != os.DevNull && setsNothing(text) {
		return nil, fmt.Errorf("%s: the file is empty, or has only comments; a scenario needs at least a line such as clients = 8", nameOrPath)
	} else if err == nil {
		return Parse(nameOrPath, text, o)
	}
	var known []string
	for _, folder := range scenarioFolders {
		names := bundled.names(folder)
		if i := indexFold(names, strings.TrimSuffix(nameOrPath, ".toml")); i >= 0 && !errors.Is(err, fs.ErrPermission) {
			if text, err = fs.ReadFile(bundled.files, folder+"/"+names[i]+".toml"); err != nil {
				return nil, err
			}
			return Parse(names[i]+".toml", text, o)
		}
		known = append(known, names...)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	guess := nearest(nameOrPath, known)
	if _, err := os.Stat(nameOrPath + ".toml"); err == nil {
		guess = nameOrPath + ".toml"
	}
	if guess != "" {
		return nil, fmt.Errorf("%s: no such file or bundled scenario (did you mean %s?)", nameOrPath, guess)
	}
	return nil, fmt.Errorf("%s: no such file or bundled scenario; bufsim list names the bundled ones", nameOrPath)
}

// setsNothing catches a file that a shell has emptied, as with bufsim show x.toml > x.toml.
func setsNothing(text []byte) bool {
	for line := range strings.Lines(savedtext.Decode(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return len(text) <= maxFileSize
}

// readFile reads no more than is needed to see that a file is too large.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// Parse reads a scenario's text, which messages call fileName. The error has one line for each mistake.
func Parse(fileName string, text []byte, o Overrides) (*Scenario, error) {
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: %s", fileName, tooLarge)
	}
	defaults, err := bundled.defaults()
	if err != nil {
		return nil, fmt.Errorf("a bundled file is faulty: %w", err)
	}
	s := &Scenario{Name: scenarioName(fileName), text: savedtext.Decode(text), overrides: o}
	r := newReader(bundled)
	root := parseDocument(fileName, s.text, &r.mistakes)
	if root == nil {
		return nil, r.mistakes.err()
	}
	p := r.plan(root, defaults.clients)
	r.override(p, o)
	slices.Sort(p.clients)
	p.clients = slices.Compact(p.clients)
	s.Points = r.points(p)
	if err := r.mistakes.err(); err != nil {
		return nil, err
	}
	s.Warnings = r.warnings.lines()
	s.describe(p)
	return s, nil
}

func scenarioName(fileName string) string {
	name := filepath.Base(fileName)
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".toml") && extension != name {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func (s *Scenario) describe(p *plan) {
	s.plan = p
	p.noteFitted()
	s.Title, s.Description, s.Source = p.title, p.description, p.source
	s.Clients, s.Fit = p.clients, p.fit
	for _, v := range p.variants {
		s.Variants = append(s.Variants, v.Variant)
	}
	for _, a := range p.sweep {
		s.Sweep = append(s.Sweep, Axis{a.key.name, slices.Clone(a.labels)})
	}
}

// Resolved returns every setting's final value, ready for JSON. The tables are
// those of the first point, and each variant lists the keys in which it differs.
func (s *Scenario) Resolved() map[string]any {
	first := s.Points[0].Setup
	resolved := bundled.keys.plain(fieldsOf(first))
	resolved["title"], resolved["description"], resolved["source"] = s.Title, s.Description, s.Source
	resolved["clients"], resolved["fit"] = s.Clients, append([]string{}, s.Fit...)

	sweep := map[string]any{}
	for _, a := range s.Sweep {
		sweep[a.Key] = a.Values
	}
	variants := make([]any, len(s.Variants))
	for i, v := range s.Variants {
		changes := differences(first, s.Points[i*len(s.Clients)].Setup)
		changes["name"], changes["description"] = v.Name, v.Description
		variants[i] = changes
	}
	resolved["sweep"], resolved["variant"] = sweep, variants
	return resolved
}

func differences(from, to *settings.Setup) map[string]any {
	changes := map[string]any{}
	for _, k := range bundled.keys.keys {
		if !reflect.DeepEqual(k.of(to).Interface(), k.of(from).Interface()) {
			bundled.keys.store(changes, k, fieldsOf(to))
		}
	}
	return changes
}
