package results

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/trust"
)

// Change is one point's throughput as a multiple of another's.
type Change struct {
	Ratio        float64     `json:"ratio" help:"One throughput as a multiple of the other."`
	CI95         [2]float64  `json:"ci95" help:"The ratio's 95% interval. Repeats with the same number are paired, so noise that both points have cancels."`
	Range90      *[2]float64 `json:"range90,omitempty" help:"Where a real machine's ratio falls nine times in ten."`
	Verdict      Verdict     `json:"verdict,omitempty" help:"With --ensemble: gain, loss, level or fragile."`
	HangsOn      string      `json:"hangs_on,omitempty" help:"The wait for one lock or cache line that decides a clear change, if there is one."`
	Identical    bool        `json:"identical,omitempty" help:"Whether the points differ in nothing that the simulation reached. The table then says no effect."`
	Unseen       bool        `json:"unseen,omitempty" help:"Whether a real server may show a change that the model cannot. The table then says not simulated."`
	NotSimulated []string    `json:"not_simulated,omitempty" help:"What the model lacks and one of the points leans on, if that can make the difference."`
}

// Resolved reports whether the interval leaves out 1, so that the direction is known.
func (c Change) Resolved() bool { return c.CI95[0] > 1 || c.CI95[1] < 1 }

// Compare returns the change from base to p, or nil if either has no figure to compare.
func Compare(base, p *Point) *Change {
	if base == nil || base.Failed() || p.Failed() || base.Throughput <= 0 || p.Throughput <= 0 || base.Unit != p.Unit {
		return nil
	}
	if base == p {
		own := &Change{Ratio: 1, CI95: [2]float64{1, 1}}
		if p.Range90 != nil {
			own.Range90 = &[2]float64{1, 1}
		}
		return own
	}
	ratio := p.Throughput / base.Throughput
	half := halfIntervalOfGap(base.Figures, p.Figures, ratio) / base.Throughput
	if finite := ratio+half <= math.MaxFloat64; !finite {
		return nil
	}
	c := &Change{Ratio: ratio, CI95: [2]float64{max(ratio-half, 0), ratio + half}}
	if base.Range90 != nil && p.Range90 != nil { // which the first release's results lack
		c.qualify(base, p)
	}
	return c
}

// qualify says how far the change from base to p can be trusted.
func (c *Change) qualify(base, p *Point) {
	c.Range90 = trust.Fitted.Change.Range(c.Ratio, Span(c.Ratio, c.CI95), ChangeSignals(base, p))
	c.Identical = len(p.Repeats) > 0 && slices.Equal(base.Repeats, p.Repeats) && base.Steps == p.Steps
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(base.NotSimulated, p.NotSimulated)))) {
		if c.Identical || slices.Contains(base.NotSimulated, name) != slices.Contains(p.NotSimulated, name) {
			c.NotSimulated = append(c.NotSimulated, name)
		}
	}
	c.Unseen = c.Identical && (base.Design == p.Design || base.Release != p.Release) || !c.Resolved() && c.NotSimulated != nil
	slower := base
	if c.Ratio < 1 {
		slower = p
	}
	if c.isClear() && isContention(slower.LimitedBy) && !strings.HasPrefix(slower.LimitedBy, "Lock:") {
		c.HangsOn = slower.LimitedBy
	}
	if e := p.Ensemble; e != nil && e.Variant == base.Variant && maps.EqualFunc(e.Where, base.Where, func(a, b any) bool { return Spell(a) == Spell(b) }) {
		c.Verdict = e.Verdict
	}
}

// halfIntervalOfGap returns the uncertainty of f - ratio*base. Repeats with the same number share their
// keys and their phases of the clock pass and the checkpoint, so pairing them cancels the noise that both have.
func halfIntervalOfGap(base, f *Figures, ratio float64) float64 {
	own, others := f.HalfInterval(), float64(ratio*base.HalfInterval())
	unpaired := math.Sqrt(float64(own*own) + float64(others*others))
	repeats := len(f.Repeats)
	hasBatches := repeats > 0 && len(f.Batches) == repeats && len(base.Batches) == repeats
	if repeats != len(base.Repeats) || repeats < 2 && !hasBatches {
		return unpaired
	}
	var batches [][]float64
	for i := 0; hasBatches && i < repeats; i++ {
		n := min(len(f.Batches[i]), len(base.Batches[i]))
		batches = append(batches, gaps(regroup(base.Batches[i], n), regroup(f.Batches[i], n), ratio))
	}
	paired := exact.HalfIntervalOfGaps(gaps(base.Repeats, f.Repeats, ratio), batches)
	if base.isCoarse() || f.isCoarse() {
		return max(paired, unpaired)
	}
	return paired
}

// isCoarse reports whether a point that did not settle has a wider interval than its repeats
// and batches show, as when it finished few transactions or missed a rare kind. Pairing cannot cancel that.
func (f *Figures) isCoarse() bool {
	const rounding = 1.01
	return !f.Converged && f.HalfInterval() > rounding*exact.HalfIntervalOfBatches(f.Repeats, f.Batches)
}

func gaps(base, other []float64, ratio float64) []float64 {
	gaps := make([]float64, len(base))
	for i := range gaps {
		gaps[i] = other[i] - float64(ratio*base[i])
	}
	return gaps
}

// regroup joins batches into n, since each point stops by itself and the two of a pair need not have equally many.
func regroup(batches []float64, n int) []float64 {
	groups := make([]float64, n)
	for i := range groups {
		groups[i] = exact.Mean(batches[i*len(batches)/n : (i+1)*len(batches)/n])
	}
	return groups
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
