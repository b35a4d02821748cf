// Package trust says how far from a simulated figure the real one is likely to lie.
//
// The calibration predicts each machine's published results with constants that were fitted to the
// other machines, and fits the functions of range90.json to those errors.
package trust

import (
	_ "embed" // for the functions
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/exact"
)

// Signals are what a simulation sees of a figure, by name. Each is 0 where there is no cause for doubt.
type Signals map[string]float64

// Function turns signals into a range. Each signal is taken for an independent source of error.
type Function struct {
	// Weights has the error that each signal adds, as a logarithm, where it is 1.
	Weights map[string]float64 `json:"weights"`
	// Skew is how much further the range reaches below the figure than above it.
	Skew float64 `json:"skew"`
}

// Functions are those for a point's throughput, and for a change.
type Functions struct {
	Point  Function `json:"point"`
	Change Function `json:"change"`
}

//go:embed range90.json
var fittedText []byte

// Fitted holds the functions that the calibration wrote.
var Fitted = func() (f Functions) {
	if err := json.Unmarshal(fittedText, &f); err != nil {
		panic(err) // the file is part of the program
	}
	return f
}()

// Reach returns the logarithms of how far below and above a figure the range ends.
func (f Function) Reach(signals Signals) (below, above float64) {
	squares := 0.0
	for _, name := range slices.Sorted(maps.Keys(signals)) {
		each := float64(f.Weights[name] * signals[name])
		squares += float64(each * each)
	}
	return math.Sqrt(squares * f.Skew), math.Sqrt(squares / f.Skew)
}

// Range returns where the real figure falls nine times in ten. It is never narrower than the simulation's own noise.
func (f Function) Range(figure float64, noise [2]float64, signals Signals) *[2]float64 {
	below, above := f.Reach(signals)
	low, high := float64(figure*exact.Exp(-below)), float64(figure*exact.Exp(above))
	if noise[0] > 0 {
		low = min(low, noise[0])
	}
	return &[2]float64{low, max(high, noise[1])}
}
