package experiment

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// InParallel does the jobs numbered from 0, up to atOnce side by side, until one fails or ctx ends.
func InParallel(ctx context.Context, atOnce, jobs int, do func(ctx context.Context, job int) error) error {
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(max(atOnce, 1))
	for job := 0; job < jobs && working.Err() == nil; job++ {
		workers.Go(func() error { return do(working, job) })
	}
	return cmp.Or(workers.Wait(), ctx.Err())
}
