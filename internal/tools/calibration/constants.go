package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

//go:embed constants.toml
var constantsText string

// constant is a key of a preset that the fit may move. Its place in its range runs from 0 to 1, on a logarithmic scale.
type constant struct {
	file, key string
	low, high float64 // in the measure of keys.Numeric
}

func (c constant) String() string { return path.Base(c.file) + " " + c.key }

func (c constant) fullKey() string { return "machine." + c.key }

// spell writes the value at a place, to three figures.
func (c constant) spell(place float64) string {
	return scenarios.Spell(c.fullKey(), exact.Round(c.low*math.Pow(c.high/c.low, place), 3))
}

// placeOf returns where a value lies, or the nearer end if it is outside the range.
func (c constant) placeOf(value float64) float64 {
	return min(max(math.Log(value/c.low)/math.Log(c.high/c.low), 0), 1)
}

// numeric reads a key's value as a scenario would.
func numeric(key string, value any) (float64, error) {
	s, err := scenarios.Parse(key, []byte("clients = 1"), scenarios.Overrides{Set: []string{fmt.Sprint(key, "=", value)}})
	if err != nil {
		return 0, err
	}
	number, _, _, _ := keys.Numeric(s.Points[0].Point, key)
	return number, nil
}

// presetFile is what the fit needs of a machine's or a kernel's file.
type presetFile struct {
	BasedOn string `toml:"based_on"`
	Machine map[string]any
}

// space is the constants, with the presets as they are in the checkout.
type space struct {
	constants []constant
	present   []float64 // their places
	presets   map[string]presetFile
}

func (p project) space() (*space, error) {
	s := &space{presets: map[string]presetFile{}}
	for _, folder := range []string{"machines", "kernels"} {
		files, _ := filepath.Glob(p.path("scenarios/" + folder + "/*.toml")) // the pattern is sound
		for _, file := range files {
			var preset presetFile
			if _, err := toml.DecodeFile(file, &preset); err != nil {
				return nil, err
			}
			s.presets[folder+"/"+strings.TrimSuffix(filepath.Base(file), ".toml")] = preset
		}
	}
	var ranges map[string]map[string][2]any
	meta, err := toml.Decode(constantsText, &ranges)
	if err != nil {
		return nil, err
	}
	for _, name := range meta.Keys() { // in the file's order
		if len(name) != 2 || p.move != "" && path.Base(name[0]) != p.move {
			continue
		}
		c := constant{file: name[0], key: name[1]}
		var figures [3]float64
		for i, value := range []any{ranges[c.file][c.key][0], ranges[c.file][c.key][1], s.presets[c.file].Machine[c.key]} {
			if figures[i], err = numeric(c.fullKey(), value); err != nil {
				return nil, fmt.Errorf("%s needs a range in constants.toml and a value in its preset: %w", c, err)
			}
		}
		c.low, c.high = figures[0], figures[1]
		s.constants, s.present = append(s.constants, c), append(s.present, c.placeOf(figures[2]))
	}
	return s, nil
}

// supplier returns the file that gives a key to a preset, or "".
func (s *space) supplier(file, key string) string {
	for preset := s.presets[file]; preset.Machine[key] == nil; preset = s.presets[file] {
		if preset.BasedOn == "" {
			return ""
		}
		file = path.Dir(file) + "/" + preset.BasedOn
	}
	return file
}

// reaching returns the indexes of the constants that a machine takes from the presets.
func (s *space) reaching(m *settings.Machine) (indexes []int) {
	era := ""
	for _, entry := range scenarios.Catalog() {
		if entry.Kind == "kernel" && (era == "" || !m.Linux.Before(settings.LinuxRelease(entry.Name))) {
			era = entry.Name
		}
	}
	for i, c := range s.constants {
		if c.file == cmp.Or(s.supplier("machines/"+m.Preset, c.key), s.supplier("kernels/"+era, c.key)) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// reachingCurve leaves out the constants that a curve's scenario states for itself.
func (s *space) reachingCurve(c *curve) []int {
	return slices.DeleteFunc(s.reaching(c.machine()), func(i int) bool { return c.own.Machine[s.constants[i].key] != nil })
}

// settings writes some of the constants as --set would.
func (s *space) settings(indexes []int, places []float64) (set []string) {
	for _, i := range indexes {
		set = append(set, s.constants[i].fullKey()+"="+s.constants[i].spell(places[i]))
	}
	return set
}

// writePresets gives each constant's line its new value.
func (p project) writePresets(s *space, indexes []int, places []float64) error {
	for _, i := range indexes {
		c := s.constants[i]
		file := "scenarios/" + c.file + ".toml"
		text, err := os.ReadFile(p.path(file))
		if err != nil {
			return err
		}
		value := c.spell(places[i])
		if _, err := strconv.ParseFloat(value, 64); err != nil {
			value = strconv.Quote(value)
		}
		line := regexp.MustCompile(`(?m)^` + c.key + ` = .*$`)
		if err := p.write(file, line.ReplaceAllLiteralString(string(text), fmt.Sprintf("%-29s # fitted", c.key+" = "+value))); err != nil {
			return err
		}
	}
	return nil
}
