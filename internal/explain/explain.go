// Package explain says why one point has the throughput that it has.
//
// It simulates each variant once with a recorder attached (recorder.go), which
// changes nothing, then again with each of the largest bottlenecks made free
// (whatif.go), and puts the figures into words (verdict.go, moved.go).
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/scenarios"
)

const formatVersion = 1

// Options say how much to simulate. No result depends on Jobs.
type Options struct {
	Jobs int
	// WhatIfs is how many bottlenecks to free in each variant, at most.
	WhatIfs int
	// Progress, if not nil, is told of each stage. What it returns is called as each simulation ends.
	Progress func(stage string, simulations int) (advance func())
}

// Choose returns the points to explain: the first two variants, at the highest
// client count. It fails if a swept key still has several values.
func Choose(s *scenarios.Scenario) ([]scenarios.Point, error) {
	var open []error
	for _, axis := range s.Sweep {
		if len(axis.Values) > 1 {
			open = append(open, fmt.Errorf("%s: explain looks at one point, and %s has the values %v; choose one, as in --set '%s=%v'",
				s.Name, axis.Key, axis.Values, axis.Key, axis.Values[len(axis.Values)-1]))
		}
	}
	if len(open) > 0 {
		return nil, errors.Join(open...)
	}
	clients := slices.Max(s.Clients)
	points := slices.DeleteFunc(slices.Clone(s.Points), func(p scenarios.Point) bool { return p.Clients != clients })
	return points[:min(len(points), 2)], nil
}

// Explain simulates the points that Choose gave.
func Explain(ctx context.Context, s *scenarios.Scenario, points []scenarios.Point, o Options) (*Explanation, error) {
	e := &Explanation{
		Format: formatVersion, Name: strings.ToValidUTF8(s.Name, "?"), Title: strings.ToValidUTF8(s.Title, "?"),
		Unit: string(points[0].Workload.Unit), Where: points[0].Where(), Clients: points[0].Clients, Variants: make([]*Variant, len(points)),
		Version: results.Version(), Setup: experiment.DescribeSetup(points),
	}
	simulator := new(simulation.Simulator)

	var observations, whatIfs []job
	for i, p := range points {
		observations = append(observations, func(ctx context.Context) (err error) {
			if e.Variants[i], err = observe(ctx, simulator, p); err != nil {
				return fmt.Errorf("variant %q: %w", p.Variant, err)
			}
			return nil
		})
	}
	if err := o.run(ctx, "observing", observations); err != nil {
		return nil, err
	}
	for i, v := range e.Variants {
		v.WhatIfs = v.WhatIfs[:min(len(v.WhatIfs), o.WhatIfs)]
		for j := range v.WhatIfs {
			whatIfs = append(whatIfs, func(ctx context.Context) error {
				v.WhatIfs[j].measure(ctx, simulator, points[i].Point, &v.Figures)
				return ctx.Err()
			})
		}
	}
	if err := o.run(ctx, "what-ifs", whatIfs); err != nil {
		return nil, err
	}

	if len(e.Variants) == 2 {
		before, after := e.Variants[0], e.Variants[1]
		e.Change, e.Moved = compare(&before.Figures, &after.Figures), moves(before, after)
	}
	e.Verdict = e.verdict()
	return e, nil
}

type job func(context.Context) error

func (o Options) run(ctx context.Context, stage string, jobs []job) error {
	advance := func() {}
	if o.Progress != nil {
		advance = o.Progress(stage, len(jobs))
	}
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(max(o.Jobs, 1))
	for _, do := range jobs {
		workers.Go(func() error {
			defer advance()
			return do(working)
		})
	}
	return workers.Wait()
}

func compare(before, after *results.Figures) *results.Change {
	return results.Compare(&results.Point{Figures: before}, &results.Point{Figures: after})
}

// Warnings returns those of the variants' simulations, and the what-ifs that failed.
func (e *Explanation) Warnings() (warnings []string) {
	for _, v := range e.Variants {
		for _, warning := range v.Warnings {
			warnings = append(warnings, report.Printable(v.Name+": "+warning))
		}
		for _, w := range v.WhatIfs {
			if w.Error != "" {
				warnings = append(warnings, report.Printable(fmt.Sprintf("%s with %s free: %s", v.Name, w.Bottleneck, w.Error)))
			}
		}
	}
	return warnings
}
