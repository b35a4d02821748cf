package scenarios

import (
	"github.com/bufsim/bufsim/internal/scenario"
	"github.com/bufsim/bufsim/internal/scenario/plan"
)

// The exported types are not aliases of the internal ones: go doc would show
// none of their members, and apidiff counts a type that changes package as a break.

func public(in *scenario.Scenario, err error) (*Scenario, error) {
	if err != nil {
		return nil, err
	}
	s := &Scenario{
		Name: in.Name, Title: in.Title, Description: in.Description, Source: in.Source,
		Clients: in.Clients, Fit: in.Fit, Warnings: in.Warnings,
		Variants: convert(in.Variants, func(v scenario.Variant) Variant { return Variant(v) }),
		Sweep:    convert(in.Sweep, func(a scenario.Axis) Axis { return Axis(a) }),
		Points:   convert(in.Points, func(p scenario.Point) Point { return Point{p.Point, p.Variant, (*Measured)(p.Measured), p.Cell} }),
		checked:  *in,
	}
	s.checked.Points = nil // one copy of a large sweep is enough
	return s, nil
}

// internal reads the fields afresh, since a caller may have changed them.
func (s *Scenario) internal() *scenario.Scenario {
	in := s.checked
	in.Title, in.Description, in.Source, in.Clients, in.Fit = s.Title, s.Description, s.Source, s.Clients, s.Fit
	in.Variants = convert(s.Variants, func(v Variant) scenario.Variant { return scenario.Variant(v) })
	in.Sweep = convert(s.Sweep, func(a Axis) scenario.Axis { return scenario.Axis(a) })
	in.Points = convert(s.Points, Point.internal)
	return &in
}

func (p Point) internal() scenario.Point {
	return scenario.Point{Point: p.Point, Variant: p.Variant, Measured: (*plan.Measured)(p.Measured), Cell: p.cell}
}

func convert[From, To any](all []From, one func(From) To) []To {
	if all == nil {
		return nil
	}
	converted := make([]To, len(all))
	for i, item := range all {
		converted[i] = one(item)
	}
	return converted
}
