// Package simulation measures one point.
package simulation

import (
	"context"
	"errors"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// Simulator measures points. It is safe for concurrent use.
type Simulator struct{}

// Measure simulates p.
func (s *Simulator) Measure(ctx context.Context, p settings.Point) (results.Figures, error) {
	return results.Figures{}, errors.New("no model yet")
}

// Memory returns what simulating p needs on the host.
func Memory(p settings.Point) settings.Bytes { return settings.Bytes(p.Postgres.SharedBuffers) * 200 }
