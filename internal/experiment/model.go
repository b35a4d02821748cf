// Package experiment measures the points of a scenario: in parallel, within
// the host's memory, and saving each as it finishes.
package experiment

import (
	"context"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// Model is the simulator, as far as an experiment needs to know it.
type Model struct {
	// Measure simulates a point. It must be safe for concurrent use.
	Measure func(context.Context, settings.Point) (results.Figures, error)
	// Memory returns what that needs on the host.
	Memory func(settings.Point) settings.Bytes
}
