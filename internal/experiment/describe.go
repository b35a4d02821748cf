package experiment

import (
	"encoding/json"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// Describe returns the results of the points of s at positions, all but their figures.
func Describe(s *scenarios.Scenario, positions []int) (*results.Results, error) {
	resolved, err := json.Marshal(s.Resolved())
	if err != nil {
		return nil, err
	}
	var own struct{ Observed *results.Observed }
	if err := json.Unmarshal(resolved, &own); err != nil {
		return nil, err
	}
	r := &results.Results{
		Format: results.FormatVersion, Unit: string(s.Points[0].Workload.Unit),
		Name:  strings.ToValidUTF8(s.Name, "?"), // a file's name may be any bytes
		Title: strings.ToValidUTF8(s.Title, "?"), Description: s.Description, Source: s.Source,
		Version: results.Version(), Setup: DescribeSetup(s.Points),
		Clients: s.Clients, Scenario: resolved, Observed: own.Observed, Points: make([]results.Point, len(positions)),
	}
	for _, variant := range s.Variants {
		r.Variants = append(r.Variants, results.Variant{Name: variant.Name, Description: variant.Description})
	}
	for _, axis := range s.Sweep {
		r.Sweep = append(r.Sweep, results.Axis{Key: axis.Key, Values: axis.Values})
	}
	for i, position := range positions {
		p := s.Points[position]
		if r.Points[i] = describePoint(p, r.Unit); i > 0 && p.Setup == s.Points[positions[i-1]].Setup {
			r.Points[i].Design = r.Points[i-1].Design
		} else if r.Points[i].Design, err = designFingerprint(p.Setup); err != nil {
			return nil, err
		}
		r.Points[i].LikeObserved = r.Observed != nil && p.Postgres.Release == r.Observed.Release &&
			keys.SpellBytes(p.Postgres.SharedBuffers.Bytes(), settings.TB) == r.Observed.SharedBuffers
	}
	return r, nil
}

func describePoint(p scenarios.Point, usualUnit string) results.Point {
	point := results.Point{
		Variant: p.Variant, Where: p.Where(), Clients: p.Clients,
		Cores: p.Machine.Cores, Threads: p.Machine.Threads(), Release: p.Postgres.Release, CalibratedAt: p.Origin().CalibratedAt,
	}
	if unit := string(p.Workload.Unit); unit != usualUnit {
		point.Unit = unit
	}
	if m := p.Measured; m != nil {
		point.Measured = &results.Measured{Throughput: m.Throughput, Runs: m.Runs, Fitted: m.Fitted, Calibration: m.Calibration}
	}
	return point
}
