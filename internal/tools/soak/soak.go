// Package soak simulates scenarios with every invariant checked, and draws small random ones to that end.
package soak

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/bufsim/bufsim/internal/experiment"
)

// Failure is a random scenario that broke a check.
type Failure struct {
	Seed     int64
	Scenario string // as TOML
	Error    string
}

// Run checks the random scenarios of count seeds from first on, and returns
// those that fail, in the order of their seeds. It calls advance after each.
func Run(ctx context.Context, first int64, count, jobs int, advance func()) ([]Failure, error) {
	var failures []Failure
	var mutex sync.Mutex
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(jobs)
	for seed := first; seed-first < int64(count) && working.Err() == nil; seed++ {
		workers.Go(func() error {
			defer advance()
			s, text, err := Random(seed)
			if err != nil {
				return err
			}
			found, err := experiment.Runner{Model: experiment.Model{Measure: Measure}}.Run(working, s, []int{0})
			if err == nil && found.Points[0].Failed() {
				mutex.Lock()
				defer mutex.Unlock()
				failures = append(failures, Failure{seed, text, found.Points[0].Error})
			}
			return err
		})
	}
	err := cmp.Or(workers.Wait(), ctx.Err())
	slices.SortFunc(failures, func(a, b Failure) int { return cmp.Compare(a.Seed, b.Seed) })
	return failures, err
}
