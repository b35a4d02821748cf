package results

import (
	"math"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
)

// Change is one point's throughput as a multiple of another's.
type Change struct {
	Ratio float64    `json:"ratio"`
	CI95  [2]float64 `json:"ci95"`
}

// Resolved reports whether the interval leaves out 1, so that the direction is known.
func (c Change) Resolved() bool { return c.CI95[0] > 1 || c.CI95[1] < 1 }

// Compare returns the change from base to p, or nil if either has no figure to compare.
func Compare(base, p *Point) *Change {
	if base == nil || base.Failed() || p.Failed() || base.Throughput <= 0 || base.Unit != p.Unit {
		return nil
	}
	if base == p {
		return &Change{1, [2]float64{1, 1}}
	}
	ratio := p.Throughput / base.Throughput
	half := halfIntervalOfGap(base.Figures, p.Figures, ratio) / base.Throughput
	if finite := ratio+half <= math.MaxFloat64; !finite {
		return nil
	}
	return &Change{ratio, [2]float64{max(ratio-half, 0), ratio + half}}
}

// halfIntervalOfGap returns the uncertainty of f - ratio*base. Repeats with the
// same number share their keys and their phase of the clock pass, so pairing
// them cancels the noise that both have.
func halfIntervalOfGap(base, f *Figures, ratio float64) float64 {
	if len(f.Repeats) < 2 || len(f.Repeats) != len(base.Repeats) {
		own, others := f.HalfInterval(), float64(ratio*base.HalfInterval())
		return math.Sqrt(float64(own*own) + float64(others*others))
	}
	gaps := make([]float64, len(f.Repeats))
	for i := range gaps {
		gaps[i] = f.Repeats[i] - float64(ratio*base.Repeats[i])
	}
	return exact.HalfInterval95(gaps)
}

// HalfInterval returns half the width of the throughput's 95% interval.
func (f *Figures) HalfInterval() float64 { return float64((f.CI95[1] - f.CI95[0]) / 2) }

// Baselines returns, for each point, the first variant's point at the same
// settings and clients; nil where that is not among the results.
func (r *Results) Baselines() map[*Point]*Point {
	first := map[place]*Point{}
	for i := range r.Points {
		if p := &r.Points[i]; p.Variant == r.Variants[0].Name {
			first[r.placeOf(p)] = p
		}
	}
	baselines := make(map[*Point]*Point, len(r.Points))
	for i := range r.Points {
		p := &r.Points[i]
		baselines[p] = first[r.placeOf(p)]
	}
	return baselines
}

// place is what the variants of one comparison share.
type place struct {
	settings string
	clients  int
}

func (r *Results) placeOf(p *Point) place {
	return place{strings.Join(r.Settings(p), "\n"), p.Clients}
}

// FillChanges sets each point's change against the baseline.
func (r *Results) FillChanges() {
	for p, base := range r.Baselines() {
		p.Change = Compare(base, p)
	}
}
