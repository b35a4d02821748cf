package experiment

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/scenarios"
)

// decider turns the machine with the lowest change into that with the highest, key by key, and finds by
// bisection the key that takes the change furthest. It returns nil if no key moves it.
func (e *ensemble) decider(ctx context.Context, c Comparison, ends blend, low, high results.Change) (*results.Decider, error) {
	values := map[string][2]string{}
	for side, member := range []int{ends.rest, ends.donor} {
		for _, position := range []int{c.Base, c.Other} {
			all, err := e.values(e.scenario.Points[position], member)
			if err != nil {
				return nil, err
			}
			for key, value := range all {
				pair := values[key]
				pair[side] = value
				values[key] = pair
			}
		}
	}
	maps.DeleteFunc(values, func(_ string, pair [2]string) bool { return pair[0] == pair[1] })
	keys := slices.Sorted(maps.Keys(values))
	from, to := 0, len(keys)
	for to-from > 1 {
		middle := (from + to) / 2
		ends.donated = keys[:middle]
		between, err := e.change(ctx, c, ends)
		if err != nil || between == nil {
			return nil, err
		}
		if between.Ratio > math.Sqrt(low.Ratio*high.Ratio) {
			to, high = middle, *between
		} else {
			from, low = middle, *between
		}
	}
	if len(keys) == 0 || low.Ratio == high.Ratio {
		return nil, nil
	}
	return &results.Decider{
		Key: keys[from], Values: values[keys[from]], Ratios: [2]float64{low.Ratio, high.Ratio},
		InNoise: low.CI95[1] >= high.Ratio && high.CI95[0] <= low.Ratio,
	}, nil
}

// values returns a member's value of each key that the ensemble moves at p.
func (e *ensemble) values(p scenarios.Point, member int) (map[string]string, error) {
	all, err := p.Alternatives(max(member, 0))
	values := map[string]string{}
	for _, a := range all {
		if values[a.Key] = a.Value; member != presets {
			continue
		}
		values[a.Key] = "auto"
		if number, _, _, ok := keys.Numeric(p.Point, a.Key); ok {
			values[a.Key] = scenarios.Spell(a.Key, number)
		}
	}
	return values, err
}
