// Package experiment measures the points of a scenario: in parallel, within
// the host's memory, and saving each as it finishes.
package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simulation"
)

// Model is the simulator, as far as an experiment needs to know it.
type Model struct {
	// Measure simulates a point. It must be safe for concurrent use.
	Measure func(context.Context, settings.Point) (results.Figures, error)
	// Memory returns what that needs on the host.
	Memory func(settings.Point) settings.Bytes
}

// NewModel returns the real simulator. Points that it measures share their warm states.
func NewModel() Model {
	return Model{Measure: new(simulation.Simulator).Measure, Memory: simulation.Memory}
}

// measureSafely keeps one point's panic or NaN from costing a night's other points.
func (m Model) measureSafely(ctx context.Context, p settings.Point) (_ *results.Figures, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in bufsim, or in a policy of your own: %v\n%s", cause, debug.Stack())
		}
	}()
	figures, err := m.Measure(ctx, p)
	if err != nil {
		return nil, err
	}
	if figures.Warnings == nil {
		figures.Warnings = []string{} // [] rather than null, for scripts
	}
	if _, err = json.Marshal(figures); err == nil {
		err = figures.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("a bug in bufsim: %w", err)
	}
	return &figures, nil
}
