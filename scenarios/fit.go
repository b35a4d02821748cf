package scenarios

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
)

// maxFitted is small because more free values could redraw any curve.
const maxFitted = 3

func (r *reader) fit(p *plan, list *node) []string {
	if list == nil {
		return nil
	}
	var names []string
	for _, item := range list.items() {
		name := strings.ToLower(strings.TrimSpace(item.text))
		switch k := r.library.keys.find(name); {
		case r.mistakes.full():
			r.mistakes.dropped++ // spare the search for a hint
		case item.scalar == nil:
			r.mistakes.add(item.at, "fit must list the names of keys, not %s", item)
		case k == nil:
			r.mistakes.add(item.at, "fit names the unknown key %s%s", excerpt(name), keyHint(r.library.keys, name))
		case !isNumber(k.typ):
			r.mistakes.add(item.at, "fit names %s, which is not a number, a size or a time", k.name)
		case topTable(name) == "run":
			r.mistakes.add(item.at, "fit names %s; it takes keys of machine, postgres and workload", k.name)
		case slices.Contains(names, k.name):
			r.mistakes.add(item.at, "fit names %s twice", k.name)
		case p.axisOf(k.name) >= 0:
			r.mistakes.add(item.at, "fit names %s, which is swept", k.name)
		case p.variants[0].settings.mentions(k.name):
			r.mistakes.add(item.at, "fit names %s, which the baseline variant sets; set it under [%s] instead", k.name, topTable(k.name))
		case len(names) == maxFitted:
			r.mistakes.add(list.at, "fit names %d keys, over the limit of %d", len(list.items()), maxFitted)
		default:
			names = append(names, k.name)
		}
	}
	return names
}

// Numeric returns the value of a numeric key at a point, and its allowed range.
// All three are in the measure of the key's field: sim.Time's ticks, bytes,
// pages or a plain number. A key left at "auto" has the value 0.
func Numeric(p settings.Point, key string) (value, low, high float64, ok bool) {
	k := bundled.keys.find(strings.ToLower(key))
	if k == nil || !isNumber(k.typ) {
		return 0, 0, 0, false
	}
	return number(k.of(p.Setup)), k.low, k.high, true
}

// Spell writes a value in Numeric's measure as [Scenario.With] and --set take it, brought
// into the key's range and rounded to four significant figures.
func Spell(key string, value float64) string {
	k := bundled.keys.find(strings.ToLower(key))
	if k == nil || !isNumber(k.typ) {
		return fourFigures(value)
	}
	value = min(max(value, k.low), k.high)
	if !reflect.Zero(k.typ).CanFloat() {
		value = math.Round(value)
	}
	units, one := unitsOf(k.typ)
	best := unit{size: 1}
	for i, u := range units {
		if i == 0 || (math.Abs(value)*one >= u.size && u.name != "min" && u.name != "h" && u.name != "d") {
			best = u
		}
	}
	text := fourFigures(value*one/best.size) + best.name
	if rounded, _ := k.quantity(text); rounded < k.low || rounded > k.high {
		return strconv.FormatFloat(value*one/best.size, 'f', -1, 64) + best.name
	}
	return text
}

func fourFigures(x float64) string {
	return strconv.FormatFloat(exact.Round(x, 4), 'f', -1, 64)
}
