// Package search finds the best point of a sweep without simulating all of it.
//
// Two things make a point dear: its warm-up and its measurement. A short run saves most of
// the second and none of the first, so the search also leaves most points alone. It goes in rounds:
//
//  1. Short runs of a few points, spread over the grid (spread.go).
//  2. Short runs around the leader, until nothing near it is better (climb.go).
//  3. Full runs of the points that may still win (finalists.go).
//  4. Both kinds at smaller pools, for the cheapest point that is nearly as good (cheapest.go).
//
// Each round is chosen from all figures so far, so a leader that fails in its full run sends
// the search back to the second step. No choice depends on the host's speed or on the number of jobs.
package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// Goal says what counts as good.
type Goal struct {
	// Within is the share of the best throughput that a point may lose and still be as good.
	Within float64
	// MaxP99 bounds the 99th percentile of the response time, unless it is 0.
	MaxP99 time.Duration
}

// DefaultWithin is the usual Goal.Within.
const DefaultWithin = 0.02

// Search is one search of a scenario's points, each of which it knows by its index.
type Search struct {
	scenario *scenarios.Scenario
	goal     Goal
	grid     grid

	// The figures so far, for each point; nil where it has had no such run.
	short, full []*results.Point
	// seen has the points that have had a run, in the scenario's order.
	seen []int
	// correction turns a short run's throughput into what a full run is expected to give.
	correction float64
}

// round is points that can be simulated side by side.
type round struct {
	length results.RunLength
	points []int
}

// New refuses a scenario that has nothing to choose from, or whose points cannot be ranked.
func New(scenario *scenarios.Scenario, goal Goal) (*Search, error) {
	if !slices.ContainsFunc(scenario.Sweep, func(a scenarios.Axis) bool { return len(a.Values) > 1 }) {
		return nil, errors.New("there is no sweep to search; list the values to try in a [sweep] table, " +
			"or with --set 'postgres.shared_buffers=[1GB,2GB,4GB,8GB]'. To compare only variants or client counts, use bufsim run")
	}
	for _, p := range scenario.Points {
		if first := scenario.Points[0].Workload.Unit; p.Workload.Unit != first {
			return nil, fmt.Errorf("some points count %s and others %s, which cannot be ranked; keep one kind with --variant or --set", first, p.Workload.Unit)
		}
	}
	size := len(scenario.Points)
	return &Search{
		scenario: scenario, goal: goal, grid: newGrid(scenario),
		short: make([]*results.Point, size), full: make([]*results.Point, size), correction: 1,
	}, nil
}

// Run searches. A point that fails is in the outcome with its error; Run itself fails when it is interrupted.
func (s *Search) Run(ctx context.Context, runner experiment.Runner) (*results.Search, error) {
	for next := (round{results.ShortRun, s.spread()}); len(next.points) > 0; next = s.nextRound() {
		if err := s.simulate(ctx, runner, next); err != nil {
			return nil, err
		}
	}
	return s.outcome()
}

// nextRound takes the first step that has anything left to do. The round is empty when the search is over.
func (s *Search) nextRound() round {
	for _, step := range []struct {
		length results.RunLength
		points func() []int
	}{
		{results.FullRun, s.withoutFigure},
		{results.ShortRun, s.aroundLeaders},
		{results.ShortRun, s.smallerPools},
		{results.ShortRun, s.aroundRunnersUp},
		{results.FullRun, s.finalists},
		{results.FullRun, s.cheapFinalist},
	} {
		if points := step.points(); len(points) > 0 {
			return round{step.length, points}
		}
	}
	return round{}
}

func (s *Search) simulate(ctx context.Context, runner experiment.Runner, r round) error {
	into := s.full
	if r.length == results.ShortRun {
		into, runner.Model = s.short, shortened(runner.Model)
	}
	points := sortedOnce(r.points)
	found, err := runner.Run(ctx, s.scenario, points)
	if err != nil {
		return err
	}
	for i, point := range points {
		into[point] = &found.Points[i]
	}
	s.seen = sortedOnce(slices.Concat(s.seen, points))
	s.correction = s.learnCorrection()
	return nil
}

func sortedOnce(points []int) []int { return slices.Compact(slices.Sorted(slices.Values(points))) }

// those returns the points seen so far that pass a test.
func (s *Search) those(test func(point int) bool) []int {
	return slices.DeleteFunc(slices.Clone(s.seen), func(point int) bool { return !test(point) })
}

func (s *Search) isPossible(point int) bool { return s.scenario.Points[point].Impossible == "" }

func (s *Search) isSeen(point int) bool { return s.latest(point) != nil }

// isOpen reports whether a point can have its first run.
func (s *Search) isOpen(point int) bool { return s.isPossible(point) && !s.isSeen(point) }
