package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
)

// Scorecard sets simulated figures against published ones.
type Scorecard struct {
	Format  int            `json:"format"`
	Version string         `json:"version"`
	Points  []ScoredPoint  `json:"points"`
	Changes []ScoredChange `json:"changes"`
	Summary ScoreSummary   `json:"summary"`

	experiments []*results.Results
}

// Place says which point of which scenario a score is for.
type Place struct {
	Scenario string         `json:"scenario"`
	Variant  string         `json:"variant"`
	Where    map[string]any `json:"where"`
	Clients  int            `json:"clients"`

	run   *results.Results
	point *results.Point
}

// ScoredPoint is one published figure.
type ScoredPoint struct {
	Place
	Unit      string    `json:"unit"`
	Measured  float64   `json:"measured"`
	Runs      []float64 `json:"runs,omitempty"`
	Simulated float64   `json:"simulated"`
	Error     float64   `json:"error"` // simulated / measured - 1
	Fitted    bool      `json:"fitted"`
	// Calibration says that the presets' constants were fitted with this figure among the others.
	Calibration bool        `json:"calibration"`
	Converged   bool        `json:"converged"`
	Range90     *[2]float64 `json:"range90,omitempty"`
}

// ScoredChange is what a patch did at one point, as ratios to the baseline.
type ScoredChange struct {
	Place
	Measured  float64        `json:"measured"`
	Simulated results.Change `json:"simulated"`
	Direction Direction      `json:"direction"`
	Fitted    bool           `json:"fitted"`
}

// Direction says whether a simulated change goes the way of the measured one.
type Direction string

// The verdicts on a direction.
const (
	Agrees    Direction = "agrees"
	Disagrees Direction = "disagrees"
	// Missed is a measured change where the simulation finds none.
	Missed Direction = "missed"
	// BothLevel is no simulated change, and a measured one too small for the simulation to resolve.
	BothLevel Direction = "both level"
	// InNoise is a measured change between runs that overlap, so there is no direction to agree with.
	InNoise Direction = "in noise"
)

// ScoreSummary is the sizes of the errors of the predicted points, and the count of each verdict on predicted changes.
type ScoreSummary struct {
	Fitted      int               `json:"fitted"`
	Calibration int               `json:"calibration"`
	Predicted   int               `json:"predicted"`
	Failed      int               `json:"failed"`
	MedianError *float64          `json:"median_error"` // nil if nothing is predicted
	WorstError  *float64          `json:"worst_error"`
	Worst       *Place            `json:"worst"`
	Directions  map[Direction]int `json:"directions"`
	// Unfitted covers the predicted and the calibration points together.
	Unfitted Agreement `json:"predicted_and_calibration"`
	// Ranged counts those of them that have a range90, and InRange those whose measured figure lies in it.
	Ranged  int `json:"with_range90"`
	InRange int `json:"in_range90"`
}

// Score scores every measured point of the experiments.
func Score(experiments []*results.Results) *Scorecard {
	s := &Scorecard{Format: results.FormatVersion, Version: results.Version(), Points: []ScoredPoint{}, Changes: []ScoredChange{}, experiments: experiments}
	for _, r := range experiments {
		baselines := r.Baselines()
		for i := range r.Points {
			s.add(r, &r.Points[i], baselines[&r.Points[i]])
		}
	}
	s.summarize()
	return s
}

func (s *Scorecard) add(r *results.Results, p, base *results.Point) {
	if p.Measured == nil {
		return
	}
	if p.Failed() {
		s.Summary.Failed++
		return
	}
	place, measured := Place{r.Name, p.Variant, p.Where, p.Clients, r, p}, p.Measured
	s.Points = append(s.Points, ScoredPoint{
		place, cmp.Or(p.Unit, r.Unit), measured.Throughput, measured.Runs, p.Throughput, p.Throughput/measured.Throughput - 1, measured.Fitted, measured.Calibration, p.Converged, p.Range90,
	})
	if change := results.Compare(base, p); change != nil && base != p && base.Measured != nil {
		ratio := measured.Throughput / base.Measured.Throughput
		verdict := direction(ratio, *change)
		if overlap(measured.Runs, base.Measured.Runs) {
			verdict = InNoise
		}
		s.Changes = append(s.Changes, ScoredChange{place, ratio, *change, verdict, measured.Fitted})
	}
}

func direction(measured float64, simulated results.Change) Direction {
	switch {
	case !simulated.Resolved() && simulated.CI95[0] <= measured && measured <= simulated.CI95[1]:
		return BothLevel
	case !simulated.Resolved():
		return Missed
	case measured != 1 && (measured > 1) == (simulated.Ratio > 1):
		return Agrees
	}
	return Disagrees
}

func overlap(a, b []float64) bool {
	return len(a) > 1 && len(b) > 1 && slices.Min(a) <= slices.Max(b) && slices.Min(b) <= slices.Max(a)
}

func (s *Scorecard) summarize() {
	summary := &s.Summary
	var sizes []float64
	var unfitted Tally
	for i, p := range s.Points {
		if p.Fitted {
			summary.Fitted++
			continue
		}
		if r := p.Range90; r != nil {
			if summary.Ranged++; r[0] <= p.Measured && p.Measured <= r[1] {
				summary.InRange++
			}
		}
		if unfitted.AddPoint(1 + p.Error); p.Calibration {
			summary.Calibration++
			continue
		}
		size := math.Abs(p.Error)
		if summary.Worst == nil || size > *summary.WorstError {
			summary.Worst, summary.WorstError = &s.Points[i].Place, &size
		}
		sizes = append(sizes, size)
	}
	if summary.Predicted = len(sizes); len(sizes) > 0 {
		summary.MedianError = new(median(sizes))
	}
	summary.Directions = map[Direction]int{}
	for _, change := range s.Changes {
		if change.Fitted {
			continue
		}
		if unfitted.AddChange(change.Measured, change.Simulated.Ratio); !change.point.Measured.Calibration {
			summary.Directions[change.Direction]++
		}
	}
	summary.Unfitted = unfitted.Agreement()
}
