package main

import (
	"context"
	"runtime"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

// inParallel runs a job on each core, or fewer if memory is short. Each job holds one of points at a time.
func (p project) inParallel(points []scenarios.Point, jobs int, do func(job int) error) error {
	budget, err := p.model.Budget(points, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	return experiment.InParallel(context.Background(), budget.Jobs, jobs, func(_ context.Context, job int) error { return do(job) })
}
