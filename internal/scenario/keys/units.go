package keys

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

var (
	timeType  = reflect.TypeFor[sim.Time]()
	bytesType = reflect.TypeFor[settings.Bytes]()
	pagesType = reflect.TypeFor[settings.Pages]()
)

type unit struct {
	name string
	size float64
}

// PostgreSQL's units, smallest first, and the nanosecond.
var (
	memoryUnits = []unit{
		{"B", 1}, {"kB", float64(settings.KB)}, {"MB", float64(settings.MB)},
		{"GB", float64(settings.GB)}, {"TB", float64(settings.TB)},
	}
	timeUnits = []unit{
		{"ns", float64(sim.Nanosecond)}, {"us", float64(sim.Microsecond)}, {"ms", float64(sim.Millisecond)},
		{"s", float64(sim.Second)}, {"min", float64(sim.Minute)}, {"h", float64(sim.Hour)}, {"d", float64(24 * sim.Hour)},
	}
	unitSynonyms = strings.NewReplacer("µ", "u", "μ", "u", "ib", "b")
)

// unitsOf returns the units of a type, and the size of the type's own 1 in them.
func unitsOf(typ reflect.Type) (units []unit, one float64) {
	switch typ {
	case timeType:
		return timeUnits, 1
	case bytesType:
		return memoryUnits, 1
	case pagesType:
		return memoryUnits, float64(settings.PageSize)
	}
	return nil, 1
}

var numberAndUnit = regexp.MustCompile(`^([-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[\s\x{a0}]*(\pL*)$`)

// quantity reads a number and its unit, in the measure of the key's field.
func (k *Key) quantity(text string) (float64, bool) {
	parts := numberAndUnit.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, false
	}
	amount, err := strconv.ParseFloat(strings.ReplaceAll(parts[1], "_", ""), 64)
	if err != nil {
		return 0, false
	}
	return k.inUnit(amount, parts[2])
}

// inUnit converts an amount to the measure of the key's field. As in
// PostgreSQL, an amount with a unit is rounded to that measure.
func (k *Key) inUnit(amount float64, name string) (float64, bool) {
	typ := k.itemType()
	units, one := unitsOf(typ)
	if name == "" && k.unit != "" && units != nil {
		name = k.unit
	} else if name == "" {
		return amount, units == nil || typ == pagesType || amount == 0
	}
	name = unitSynonyms.Replace(strings.ToLower(name))
	for _, u := range units {
		if strings.EqualFold(u.name, name) {
			return math.Round(amount * u.size / one), true
		}
	}
	return 0, false
}

// SpellBytes writes a size exactly, in the largest unit up to a limit that divides it.
func SpellBytes(size, largestUnit settings.Bytes) string {
	best := memoryUnits[0]
	for _, u := range memoryUnits {
		if size != 0 && u.size <= float64(largestUnit) && int64(size)%int64(u.size) == 0 {
			best = u
		}
	}
	return strconv.FormatInt(int64(size)/int64(best.size), 10) + best.name
}

// parseBool follows PostgreSQL's parse_bool, which takes any unambiguous prefix.
func parseBool(text string) (value, ok bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	startsAny := func(words ...string) bool {
		for _, word := range words {
			if strings.HasPrefix(word, text) {
				return true
			}
		}
		return false
	}
	yes, no := startsAny("true", "yes", "on", "1"), startsAny("false", "no", "off", "0")
	return yes, yes != no
}
