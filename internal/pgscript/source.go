package pgscript

import (
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
)

// Source says how a value varies between transactions. It is zero for one that does not.
// A few hundred samples would not show a distribution's tail, so arithmetic carries it along instead.
type Source struct {
	// Draw numbers the call of a random function in its script, from 1.
	Draw int
	settings.Distribution
	// Low and High bound the values, of which there are Count.
	Low, High, Count float64
	// Scattered says that a hash or a permutation has parted neighbouring draws.
	Scattered bool
	// PerClient says that it depends on :client_id and on no draw.
	PerClient bool
	// FromScale says that :scale went into its bounds.
	FromScale bool
	// Result is whatever the caller has noted of a value from \gset. It must be comparable.
	Result any
}

// Varies reports whether s is a draw, or a client's number.
func (s Source) Varies() bool { return s.Count > 0 }

// bounds returns the least and the most that v can be.
func (v Value) bounds() [2]float64 {
	if v.Source.Varies() {
		return [2]float64{v.Source.Low, v.Source.High}
	}
	return [2]float64{v.float(), v.float()}
}

// sourceOf returns the source of a function's result.
func sourceOf(name string, arguments []Value) (s Source) {
	count, varying := 1.0, 0
	for _, a := range arguments {
		if a.Source.Varies() {
			count, varying = count*a.Source.Count, varying+1
		}
		if a.Source.outweighs(s) {
			s = a.Source
		}
	}
	if !s.Varies() {
		return s
	}
	first, last := arguments[0].bounds(), arguments[len(arguments)-1].bounds()
	switch name {
	case "hash", "hash_murmur2", "hash_fnv1a":
		s.Low, s.High, s.Scattered = math.MinInt64, math.MaxInt64, true
	case "permute":
		s.Low, s.High, s.Scattered = 0, arguments[1].bounds()[1]-1, true
	case "%", "mod":
		if modulus := math.Abs(last[1]); first[0] < 0 || first[1] >= modulus {
			hasGaps := first[1]-first[0] > 2*count
			s.Low, s.High, s.Scattered = max(min(first[0], 0), 1-modulus), modulus-1, s.Scattered || hasGaps
		}
	case "&":
		s.Low, s.High = 0, min(first[1], last[1])
	case "|", "#":
		if s.Low, s.High = 0, max(first[1], last[1]); name == "|" && varying == 2 {
			s.Distribution = settings.Distribution{Shape: settings.NURand, Parameter: min(max(min(first[1], last[1]), 1), 1<<40)}
		}
	case "abs":
		s.Low, s.High = max(first[0], -first[1], 0), max(-first[0], first[1])
	default:
		s.Low, s.High = extremes(name, arguments)
	}
	s.Count = max(min(count, s.High-s.Low+1), 1)
	return s
}

// outweighs reports whether s does more than other to decide a value that is made from both.
func (s Source) outweighs(other Source) bool {
	if s.Varies() && other.Varies() && s.PerClient != other.PerClient {
		return other.PerClient
	}
	return s.Count > other.Count || !other.Varies() && s.Result != nil
}

// extremes tries a function that only rises or falls at the ends of its first and its other arguments.
func extremes(name string, arguments []Value) (low, high float64) {
	var results []float64
	for corner := range 4 {
		ends := make([]Value, len(arguments))
		for i, a := range arguments {
			ends[i].data = a.bounds()[corner>>min(i, 1)&1]
		}
		if result, err := functions[name].apply(ends); err == nil && !math.IsNaN(Value{data: result}.float()) {
			results = append(results, Value{data: result}.float())
		}
	}
	if results == nil {
		return 0, 0
	}
	return math.Trunc(max(slices.Min(results), math.MinInt64)), math.Trunc(min(slices.Max(results), math.MaxInt64))
}
