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
	// The change is against the point of this variant and these values of the sweep.
	Variant string         `json:"variant"`
	Where   map[string]any `json:"where"`

	Verdict Verdict   `json:"verdict"`
	Ratios  []float64 `json:"ratios"`
	// DecidedBy is nil unless the change is fragile, and one setting was found to tip it.
	DecidedBy *Decider `json:"decided_by,omitempty"`
}

// Decider is a constant, two of its values, and the change with each.
type Decider struct {
	Key    string     `json:"key"`
	Values [2]string  `json:"values"`
	Ratios [2]float64 `json:"ratios"`
}

// A change of less than slight is level, however well it is resolved, and one of more than clear matters.
const slight, clear = 0.01, 0.05

func (c Change) size() float64 { return exact.Log(max(c.Ratio, math.SmallestNonzeroFloat64)) }

func (c Change) isClear() bool { return c.Resolved() && math.Abs(c.size()) > clear }

// contradicts reports whether c is a clear change, and other none to speak of or the opposite, beyond their noise.
func (c Change) contradicts(other Change) bool {
	const fraction = 0.25
	apart := c.CI95[0] > other.CI95[1] || c.CI95[1] < other.CI95[0]
	opposite := (c.Ratio > 1) != (other.Ratio > 1)
	return c.isClear() && apart && (opposite || !other.isClear() && other.size()/c.size() < fraction)
}

// Judge returns the verdict on one change, from its figures on two or more machines.
func Judge(changes []Change) Verdict {
	var sizes []float64
	for _, c := range changes {
		if sizes = append(sizes, c.size()); slices.ContainsFunc(changes, c.contradicts) {
			return Fragile
		}
	}
	mean, half := exact.Mean(sizes), exact.HalfInterval95(sizes)
	unanimous := !slices.ContainsFunc(changes, func(c Change) bool { return !c.Resolved() || (c.Ratio > 1) != (mean > 0) })
	found := math.Abs(mean) > slight && (unanimous || math.Abs(mean) > half && slices.ContainsFunc(changes, Change.Resolved))
	switch {
	case found && mean > 0 && slices.Min(sizes) > -clear:
		return Gain
	case found && mean < 0 && slices.Max(sizes) < clear:
		return Loss
	case math.Abs(mean)+half <= clear:
		return Level
	}
	return Fragile // the noise hides a change that would matter
}
