package experiment

import (
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// IsMeasured tells whether any of a scenario's points has a real result.
func IsMeasured(s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Points, func(p scenarios.Point) bool { return p.Measured != nil })
}

func originOf(p scenarios.Point) settings.Origin {
	return p.Origin() //nolint:staticcheck // deprecated only for programs outside the module
}

func alternativesOf(p scenarios.Point, member int) ([]settings.Alternative, error) {
	return p.Alternatives(member) //nolint:staticcheck // deprecated only for programs outside the module
}
