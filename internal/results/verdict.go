package results

import (
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/exact"
)

// Verdict is what a change comes to on machines whose constants fit the known curves about equally well.
type Verdict string

// The verdicts.
const (
	Gain    Verdict = "gain"
	Loss    Verdict = "loss"
	Level   Verdict = "level"
	Fragile Verdict = "fragile"
)

// Ensemble is one change, repeated on such machines.
type Ensemble struct {
	Variant string         `json:"variant" help:"The variant that the point was compared with."`
	Where   map[string]any `json:"where" help:"The swept values that it was compared with."`

	Verdict   Verdict   `json:"verdict" help:"gain or loss if the machines agree on a direction and the mean is over 1%; level if they agree that any change is under 5%, and find none of over 1%; else fragile."`
	Ratios    []float64 `json:"ratios" help:"The change on the scenario's own machine, and then on each other."`
	DecidedBy *Decider  `json:"decided_by,omitempty" help:"The constant that tips a fragile change, if the machines differ in it."`
}

// Decider is a constant, two of its values, and the change with each.
type Decider struct {
	Key     string     `json:"key" help:"The constant."`
	Values  [2]string  `json:"values" help:"Two of its values."`
	Ratios  [2]float64 `json:"ratios" help:"The change with each."`
	InNoise bool       `json:"in_noise,omitempty" help:"Whether each of the two changes lies in the other's interval."`
}

// A change of less than slight is level, however well it is resolved, and one of more than notable matters.
const slight, notable = 0.01, 0.05

func (c Change) size() float64 { return exact.Log(max(c.Ratio, math.SmallestNonzeroFloat64)) }

func (c Change) isClear() bool { return c.Resolved() && math.Abs(c.size()) > notable }

// hardlyAny is the part of a clear change below which another counts as none.
const hardlyAny = 0.25

// contradicts reports whether c is a clear change, and other the opposite or hardly any, beyond their noise.
func (c Change) contradicts(other Change) bool {
	apart := c.CI95[0] > other.CI95[1] || c.CI95[1] < other.CI95[0]
	opposite := (c.Ratio > 1) != (other.Ratio > 1)
	return c.isClear() && apart && (opposite || !other.isClear() && other.size()/c.size() < hardlyAny)
}

// Judge returns the verdict on one change, from its figures on two or more machines.
func Judge(changes []Change) Verdict {
	var sizes, noises []float64
	for _, c := range changes {
		if slices.ContainsFunc(changes, c.contradicts) {
			return Fragile
		}
		sizes, noises = append(sizes, c.size()), append(noises, (c.CI95[1]-c.CI95[0])/2)
	}
	mean := exact.Mean(sizes)
	agrees := func(c Change) bool { return c.Resolved() && (c.Ratio > 1) == (mean > 0) }
	dissents := func(c Change) bool { return math.Abs(mean) > notable && !agrees(c) && c.size()/mean < hardlyAny }
	unanimous := !slices.ContainsFunc(changes, func(c Change) bool { return !agrees(c) })
	likely := math.Abs(mean) > exact.HalfInterval95(sizes) && slices.ContainsFunc(changes, agrees) && !slices.ContainsFunc(changes, dissents)
	switch found := math.Abs(mean) > slight && (unanimous || likely); {
	case found && mean > 0:
		return Gain
	case found:
		return Loss
	// The machines share their keys, so their own noise does not show in their spread.
	case math.Abs(mean)+max(exact.HalfInterval95(sizes), exact.Mean(noises)) <= notable:
		return Level
	}
	return Fragile
}
