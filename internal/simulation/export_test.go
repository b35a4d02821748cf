package simulation

import (
	"context"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
)

// MeasureUnshared is Measure with a warm-up on p's own settings, without any stand-in.
func MeasureUnshared(ctx context.Context, p settings.Point) (results.Figures, error) {
	own := *p.Setup
	own.Run.Repeats, own.Postgres.MaxConnections = phases(p), p.ConnectionSlots()
	// A warm state has no room for the ticks that its one backend has claimed and not yet made.
	own.Postgres.ClockSweepBatch = warmPoint(p).Postgres.ClockSweepBatch
	state, err := new(Simulator).warmStateFor(ctx, settings.Point{Setup: &own, Clients: warmPoint(p).Clients})
	if err != nil {
		return results.Figures{}, err
	}
	return state.measure(ctx, p, Observer{})
}
