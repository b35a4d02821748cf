package main

import (
	"runtime"

	"github.com/bufsim/bufsim/scenarios"
	"golang.org/x/sync/errgroup"
)

// inParallel runs a job on each core, or fewer if memory is short. Each job holds one of points at a time.
func (p project) inParallel(points []scenarios.Point, jobs int, do func(job int) error) error {
	budget, err := p.model.Budget(points, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(budget.Jobs)
	for job := range jobs {
		group.Go(func() error { return do(job) })
	}
	return group.Wait()
}
