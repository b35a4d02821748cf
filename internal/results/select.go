package results

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Selection narrows results. An empty list keeps everything.
type Selection struct {
	Variants []string // the first that is left becomes the baseline
	Clients  []int
	Where    []string // key=value; several values of one key are alternatives
}

// Select returns the part of r that s describes.
func (r *Results) Select(s Selection) (*Results, error) {
	part := *r
	variantName := func(v Variant) string { return v.Name }
	var variantsErr, clientsErr error
	part.Variants, variantsErr = keep("variant", r.Variants, s.Variants, variantName)
	part.Clients, clientsErr = keep("client count", r.Clients, spellAll(s.Clients), func(n int) string { return Spell(n) })
	problems := []error{variantsErr, clientsErr}

	wanted := map[string][]string{}
	for _, setting := range s.Where {
		name, value, _ := strings.Cut(setting, "=")
		key, err := FindKey(name, r.SweptKeys())
		problems, wanted[key] = append(problems, err), append(wanted[key], value)
	}
	part.Sweep = slices.Clone(r.Sweep)
	for i, axis := range r.Sweep {
		var err error
		part.Sweep[i].Values, err = keep(axis.Key, axis.Values, wanted[axis.Key], Spell)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}

	part.Points = slices.DeleteFunc(slices.Clone(r.Points), func(p Point) bool {
		dropped := !isWanted(p.Variant, s.Variants) || len(s.Clients) > 0 && !slices.Contains(s.Clients, p.Clients)
		for key, values := range wanted {
			dropped = dropped || !isWanted(Spell(p.Where[key]), values)
		}
		return dropped
	})
	part.FillChanges()
	return &part, nil
}

func isWanted(name string, wanted []string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(strings.TrimSpace(w), name) })
}

// keep returns the items with the wanted names, each of which must be there.
func keep[Item any](kind string, items []Item, wanted []string, nameOf func(Item) string) ([]Item, error) {
	var kept []Item
	var names []string
	for _, item := range items {
		if names = append(names, nameOf(item)); isWanted(nameOf(item), wanted) {
			kept = append(kept, item)
		}
	}
	for _, w := range wanted {
		if !slices.ContainsFunc(names, func(name string) bool { return isWanted(name, []string{w}) }) {
			return nil, fmt.Errorf("the results have no %s %q; they have %s", kind, w, strings.Join(names, ", "))
		}
	}
	return kept, nil
}

func spellAll(numbers []int) []string {
	var words []string
	for _, n := range numbers {
		words = append(words, Spell(n))
	}
	return words
}

// SweptKeys returns the keys of the sweep, in order.
func (r *Results) SweptKeys() []string {
	var keys []string
	for _, axis := range r.Sweep {
		keys = append(keys, axis.Key)
	}
	return keys
}

// FindKey returns the swept key that name stands for; "scale" will do for "workload.scale".
func FindKey(name string, swept []string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	found := slices.DeleteFunc(slices.Clone(swept), func(key string) bool { return !strings.HasSuffix("."+key, "."+name) })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(swept) == 0:
		return "", fmt.Errorf("%q is not swept; the scenario has no [sweep]", name)
	}
	return "", fmt.Errorf("%q is not one of the swept keys: %s", name, strings.Join(swept, ", "))
}
