package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/bufsim/bufsim/internal/results"
)

// Number writes v with at least three significant digits and no exponent.
func Number(v float64) string {
	decimals := 0
	for size := math.Abs(v); size > 0 && size < 100 && decimals < 6; size *= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// inFull writes v so that it reads back the same.
func inFull(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Percent writes a share of 0.05 as 5.0%.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Gain writes a ratio of 1.05 as +5.0%.
func Gain(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }

// ChangeOrLevel writes a change as a Gain, or as ~ if its interval spans no change.
func ChangeOrLevel(c results.Change) string {
	if c.Resolved() {
		return Gain(c.Ratio)
	}
	return noChange
}
