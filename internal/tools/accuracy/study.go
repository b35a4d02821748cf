package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

//go:embed study.toml
var studyText string

// study is study.toml, which explains its keys.
type study struct {
	Move        float64
	Seeds       []int64
	LevelWithin float64 `toml:"level_within"`
	Set         []string
	Groups      map[string]group `toml:"group"`
	Conclusions []conclusion     `toml:"conclusion"`
}

type group struct {
	Description         string
	Keys, Inverse, Held []string
}

type conclusion struct {
	Name, Sentence, Scenario string
	Claim                    direction
	Set, Groups              []string
	Clients                  int
	From, To                 side
}

type side struct {
	Variant string
	Clients int
	Set     []string
}

type direction string

const (
	gain  direction = "gain"
	loss  direction = "loss"
	level direction = "level"
)

func parseStudy(text string) (*study, error) {
	s := new(study)
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(s); err != nil {
		return nil, fmt.Errorf("study.toml: %w", err)
	}
	for _, c := range s.Conclusions {
		if !slices.Contains([]direction{gain, loss, level}, c.Claim) {
			return nil, fmt.Errorf("study.toml: %s must claim %s, %s or %s", c.Name, gain, loss, level)
		}
		for _, name := range c.Groups {
			if _, known := s.Groups[name]; !known {
				return nil, fmt.Errorf("study.toml: %s names the unknown group %q", c.Name, name)
			}
		}
	}
	return s, nil
}

// keep drops all conclusions but those whose names start with one of prefixes.
func (s *study) keep(prefixes []string) error {
	var names []string
	for _, c := range s.Conclusions {
		names = append(names, c.Name)
	}
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			return fmt.Errorf("no conclusion's name starts with %q; there are %s", prefix, strings.Join(names, ", "))
		}
	}
	s.Conclusions = slices.DeleteFunc(s.Conclusions, func(c conclusion) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
	})
	return nil
}

// direction says which way a ratio goes. Only against a claim of level is a small change none.
func (s *study) direction(claim direction, ratio float64) direction {
	margin := 0.0
	if claim == level {
		margin = s.LevelWithin
	}
	switch {
	case ratio > 1+margin:
		return gain
	case ratio < 1-margin:
		return loss
	}
	return level
}

// point loads one side of a conclusion, with further --set values.
func (s *study) point(c conclusion, at side, seed int64, moved []string) (scenarios.Point, error) {
	loaded, err := scenarios.Load(c.Scenario, scenarios.Overrides{
		Set: slices.Concat(s.Set, c.Set, at.Set, moved), Variants: []string{at.Variant}, Clients: []int{cmp.Or(at.Clients, c.Clients)}, Seed: &seed,
	})
	if err != nil {
		return scenarios.Point{}, err
	}
	if len(loaded.Points) != 1 {
		return scenarios.Point{}, fmt.Errorf("a side must be one point, not %d; set each swept key", len(loaded.Points))
	}
	return loaded.Points[0], nil
}

// moved returns the --set values that multiply g's constants at p by factor.
func (g group) moved(p settings.Point, factor float64) (set []string, err error) {
	for _, key := range g.Held {
		if value, _, _, _ := keys.Numeric(p, key); value == 0 {
			return nil, fmt.Errorf("%s cannot be held, as it has no value; set it", key)
		}
	}
	for _, key := range slices.Concat(g.Keys, g.Inverse) {
		by := factor
		if slices.Contains(g.Inverse, key) {
			by = 1 / factor
		}
		switch value, _, _, numeric := keys.Numeric(p, key); {
		case key == smtKey:
			set = append(set, key+"="+movedSMT(p.Machine.SMTThroughput, by))
		case !numeric:
			return nil, fmt.Errorf("%s is not a numeric key", key)
		case value != 0:
			set = append(set, key+"="+scenarios.Spell(key, value*by))
		}
	}
	return set, nil
}

const smtKey = "machine.smt_throughput"

// movedSMT scales only the gain over one thread, whose own speed is another constant.
func movedSMT(throughputs []float64, factor float64) string {
	var items []string
	for _, t := range throughputs {
		items = append(items, fmt.Sprintf("%.4f", throughputs[0]+float64((t-throughputs[0])*factor)))
	}
	return "[" + strings.Join(items, ",") + "]"
}
