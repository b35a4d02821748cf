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

// Weights has the error that each signal adds where it is 1, as a logarithm.
type Weights map[string]float64

// Function turns signals into a range. Its two sides differ, since what a model lacks mostly makes it too fast.
type Function struct {
	Below Weights `json:"below"`
	Above Weights `json:"above"`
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

// Reach adds up the signals as independent errors.
func (w Weights) Reach(signals Signals) float64 {
	squares := 0.0
	for _, name := range slices.Sorted(maps.Keys(signals)) {
		each := float64(w[name] * signals[name])
		squares += float64(each * each)
	}
	return math.Sqrt(squares)
}

// Range returns where the real figure falls nine times in ten. It holds at least a given span of positive figures.
func (f Function) Range(figure float64, least [2]float64, signals Signals) *[2]float64 {
	low, high := float64(figure*exact.Exp(-f.Below.Reach(signals))), float64(figure*exact.Exp(f.Above.Reach(signals)))
	return &[2]float64{min(low, least[0]), max(high, least[1])}
}
