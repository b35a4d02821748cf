package experiment

import (
	"slices"

	"github.com/bufsim/bufsim/scenarios"
)

// IsMeasured tells whether any of a scenario's points has a real result.
func IsMeasured(s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Points, func(p scenarios.Point) bool { return p.Measured != nil })
}
