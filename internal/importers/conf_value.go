package importers

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// realSettings are the modelled ones that take a fraction. None can reach a thousand.
var realSettings = []string{"bgwriter_lru_multiplier", "checkpoint_completion_target"}

var (
	numberAndUnit = regexp.MustCompile(`^(0[xX][0-9a-fA-F]+|[-+]?[\d.,](?:[\d., ']*\d)?\.?(?:[eE][-+]?\d{1,2})?) *([A-Za-z]*)$`)
	octalOrHex    = regexp.MustCompile(`^0([xX][0-9a-fA-F]+|[0-7]+)$`)
	unitColumn    = regexp.MustCompile(`(?i)^(\d{0,4}) ?(B|kB|MB|GB|TB|us|ms|s|min|h|d)$`)
)

// plainValue returns a number as PostgreSQL reads it, with the unit from its column. Other values stay as they are.
func (r *confReader) plainValue(c *change, column string) string {
	m := numberAndUnit.FindStringSubmatch(c.value)
	if m == nil {
		return c.value
	}
	digits, unit := m[1], m[2]
	if c.name == serverVersion { // a spreadsheet takes it for a fraction
		return strings.Replace(c.value, ",", ".", 1)
	}
	isReal := slices.Contains(realSettings, c.name)
	if groupedDigits.MatchString(digits) && isNeeded(c.name) && !isReal {
		// The server prints no fraction for these, and reads no separator but one point.
		if _, err := strconv.ParseFloat(digits, 64); err != nil || c.isShown() && unit == "" {
			r.fail(c.at, "%s = %.30s could be thousands or a fraction; write it in plain digits", c.name, c.value)
		} else if unit == "" && !r.hasDoubtfulPoint {
			r.hasDoubtfulPoint = true
			r.out.warn("%s: the point in %s = %s is a decimal point, as for PostgreSQL; write thousands in plain digits", c.at, c.name, digits)
		}
	}
	number, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	if octalOrHex.MatchString(digits) && !isReal {
		var whole int64
		whole, err = strconv.ParseInt(digits, 0, 64)
		number = float64(whole)
	}
	switch {
	case err != nil:
		return c.value
	case unit != "" || isReal:
		return literal(number) + unit
	case column != "" && !unitColumn.MatchString(column) && isNeeded(c.name):
		r.fail(c.at, "%.20q is no unit for %s", column, c.name)
	case number != math.Trunc(number) && unitColumn.MatchString(column):
		m := unitColumn.FindStringSubmatch(column)
		return literal(number*float64(max(1, wholeNumber(m[1])))) + m[2]
	}
	return withUnit(literal(math.RoundToEven(number)), column)
}

// withUnit turns 65536 of 8kB into 512MB. Zero and -1 stand for words, and stay bare.
func withUnit(value, unit string) string {
	m, number := unitColumn.FindStringSubmatch(unit), wholeNumber(value)
	if m == nil || number == 0 || number > 1<<40 {
		return value
	}
	number, unit = number*max(1, wholeNumber(m[1])), m[2]
	for larger := map[string]string{"B": "kB", "kB": "MB", "MB": "GB"}; larger[unit] != "" && number%1024 == 0; {
		number, unit = number/1024, larger[unit]
	}
	return fmt.Sprint(number, unit)
}

// isSameValue knows that 8192MB is 8GB, and that true is on.
func isSameValue(a, b string) bool {
	spelled := func(value string) string {
		if m := numberAndUnit.FindStringSubmatch(value); m != nil {
			return withUnit(m[1], m[2])
		}
		return strings.NewReplacer("true", "on", "false", "off").Replace(strings.ToLower(value))
	}
	return spelled(a) == spelled(b)
}

// addUnits gives a bare number its unit, where that depends on how the server was built or on its release.
func (d *draft) addUnits(config serverConfig, server era) {
	sizeOf := func(name string) string { // SHOW and pg_settings give these in bytes
		return withUnit(config.settings[name].value, "B")
	}
	setUnit := func(unit string, names ...string) {
		for _, name := range names {
			if setting, ok := config.settings[name]; ok {
				setting.value = withUnit(setting.value, unit)
				config.settings[name] = setting
			}
		}
	}
	if size := sizeOf(blockSize); size != "8kB" {
		setUnit(size, sharedBuffers, "transaction_buffers")
	}
	if size := sizeOf("wal_block_size"); size != "8kB" {
		setUnit(size, "wal_buffers", "wal_writer_flush_after")
	}

	// max_wal_size counted segments until commit 9a3215026b, and pg_settings showed no unit for it until 6bc811c992.
	const maxWALSize = "max_wal_size"
	inSegments := era{9.5, 9.6}
	setting := config.settings[maxWALSize]
	switch {
	case wholeNumber(setting.value) == 0 || !server.overlaps(inSegments):
	case server.last <= inSegments.last || setting.hasEmptyUnit:
		segment := config.settings["wal_segment_size"].value
		if !unitColumn.MatchString(segment) {
			segment = "16MB"
		}
		setUnit(segment, maxWALSize)
	default:
		d.warn("%s: max_wal_size = %s is taken as megabytes, but on %s it counts 16MB segments; give its unit, or server_version", setting.at, setting.value, inSegments)
	}
}
