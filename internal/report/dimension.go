package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
)

// The names of the dimensions that are not swept keys.
const (
	byVariant = "variant"
	byClients = "clients"
)

// dimension is something in which points differ: a swept key, the variant or the client count.
type dimension struct {
	name   string
	values []string
	of     func(p *results.Point) string
}

// dimensions returns the swept keys, then the variant, then the clients.
func dimensions(r *results.Results) (all []dimension) {
	for _, axis := range r.Sweep {
		all = append(all, dimension{axis.Key, spellEach(axis.Values), func(p *results.Point) string { return results.Spell(p.Where[axis.Key]) }})
	}
	variants := dimension{name: byVariant, of: func(p *results.Point) string { return p.Variant }}
	for _, variant := range r.Variants {
		variants.values = append(variants.values, variant.Name)
	}
	return append(all, variants, dimension{byClients, spellEach(r.Clients), func(p *results.Point) string { return results.Spell(p.Clients) }})
}

func spellEach[Value any](values []Value) (words []string) {
	for _, value := range values {
		words = append(words, results.Spell(value))
	}
	return words
}

// varying returns the dimensions that have several values, but for some that are named.
func varying(r *results.Results, except ...string) []dimension {
	return slices.DeleteFunc(dimensions(r), func(d dimension) bool { return len(d.values) < 2 || slices.Contains(except, d.name) })
}

// findDimension returns the one that a flag names; "scale" will do for "workload.scale".
func findDimension(flag, name string, among []dimension) (dimension, error) {
	var names []string
	for _, d := range among {
		names = append(names, d.name)
	}
	if found, err := results.FindKey(name, names); err == nil {
		return among[slices.Index(names, found)], nil
	}
	if len(names) == 0 {
		return dimension{}, fmt.Errorf("%s cannot be %q: these results vary in nothing else", flag, name)
	}
	return dimension{}, fmt.Errorf("%s cannot be %q; choose from %s", flag, name, Printable(strings.Join(names, ", ")))
}

// shortName leaves out the key's table, where room is short.
func (d dimension) shortName() string {
	_, rest, _ := strings.Cut(d.name, ".")
	return cmp.Or(rest, d.name)
}

// label names one of the values, in a legend or a title.
func (d dimension) label(value string) string {
	switch {
	case d.name == byVariant:
		return value
	case d.name == byClients && value == "1":
		return "1 client"
	case d.name == byClients:
		return value + " clients"
	}
	return d.shortName() + " = " + value
}

// positions returns the index of each value.
func (d dimension) positions() map[string]int {
	positions := map[string]int{}
	for i, value := range d.values {
		positions[value] = i
	}
	return positions
}

// panelsOver groups the points that differ only in two dimensions.
func (v *View) panelsOver(a, b string) []panel {
	others := slices.DeleteFunc(dimensions(v.Results), func(d dimension) bool {
		return d.name == a || d.name == b || d.name == byVariant && len(d.values) == 1
	})
	return v.groupBy(func(p *results.Point) string {
		var parts []string
		for _, d := range others {
			parts = append(parts, d.label(d.of(p)))
		}
		return strings.Join(parts, ", ")
	})
}

// variantsNote describes the variants, for a figure that has no legend of them.
func (v *View) variantsNote() (note string) {
	for _, variant := range v.Variants {
		if variant.Description != "" {
			note += " " + variant.Name + ": " + strings.TrimSuffix(variant.Description, ".") + "."
		}
	}
	return note
}
