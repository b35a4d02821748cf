package keys

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
)

// Numeric returns the value of a numeric key at a point, and its allowed range.
// All three are in the measure of the key's field: sim.Time's ticks, bytes,
// pages or a plain number. A key left at "auto" has the value 0.
func Numeric(p settings.Point, key string) (value, low, high float64, ok bool) {
	k := Setup.Find(strings.ToLower(key))
	if k == nil || !k.TakesNumber() {
		return 0, 0, 0, false
	}
	return number(k.Of(p.Setup)), k.low, k.high, true
}

// Spell writes a value in Numeric's measure as --set takes it, brought
// into the key's range and rounded to four significant figures.
func Spell(key string, value float64) string {
	k := Setup.Find(strings.ToLower(key))
	if k == nil || !k.TakesNumber() {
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
