package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/internal/trace"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/scenarios"
)

func checkTraceable(scenario *scenarios.Scenario, shard experiment.Shard) error {
	if shard.Of > 0 {
		return badInput(errors.New("--trace records one point, so it cannot go with --shard"))
	}
	if len(scenario.Points) != 1 {
		return badInput(fmt.Errorf("--trace records one point, not %d; choose it with --clients, --variant and --set", len(scenario.Points)))
	}
	return nil
}

// tracePoint makes a model write the pages that its only point asks for.
func tracePoint(model *experiment.Model, path string) error {
	writer, err := trace.Create(path)
	if err != nil {
		return badInput(err)
	}
	model.Measure = func(ctx context.Context, p settings.Point) (results.Figures, error) {
		p.KeepsLength = true // a shortcut would make the trace short, or join the repeats
		figures, err := new(simulation.Simulator).Observe(ctx, p, firstRepeat(writer))
		if err = errors.Join(err, writer.Close()); err != nil {
			os.Remove(path) // a part of a trace would pass for a whole one
		}
		return figures, err
	}
	return nil
}

// firstRepeat records one repeat, as the next starts again from another state.
func firstRepeat(writer *trace.Writer) simulation.Observer {
	started := false
	return simulation.Observer{Measuring: func(w *simulation.World) {
		if !started {
			started = true
			w.Server.Buffers.Trace = func(tag buffer.Tag) { writer.Write(w.Server.Now(), uint64(tag)) }
		}
	}}
}
