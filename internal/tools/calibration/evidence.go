package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/tools/lockcurves"
	"github.com/bufsim/bufsim/scenarios"
)

// evidence is published figures of one machine that move with some of the constants.
type evidence struct {
	machine   string
	constants []int
	changes   []change
	// errors returns the logarithm of each figure's error, for each list of settings.
	errors func(ctx context.Context, sets [][]string) ([][]float64, error)

	samples [][]float64 // the places that have been tried
	found   [][]float64 // the errors at each
	planes  []plane     // for each figure
}

// evidence returns the calibration points of the scenarios, and the fitted points of the lock curves.
func (p project) evidence(s *space) (all []*evidence, err error) {
	curves, err := p.curves(inCalibration)
	if err != nil {
		return nil, err
	}
	for _, c := range curves {
		constants := s.reachingCurve(c)
		if len(constants) == 0 {
			continue
		}
		all = append(all, &evidence{
			machine: c.machine().Preset, constants: constants, changes: c.changes(),
			errors: func(ctx context.Context, sets [][]string) ([][]float64, error) { return p.errors(ctx, c, sets) },
		})
	}
	points, err := lockcurves.Measured()
	if err != nil {
		return nil, err
	}
	byMachine := map[string][]lockcurves.Point{}
	for _, point := range points {
		if point.Fitted && p.only.MatchString(fmt.Sprint("lockcurves ", point.Machine, " ", point.Threads)) {
			byMachine[point.Machine] = append(byMachine[point.Machine], point)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byMachine)) {
		machine, err := machineWith(name, nil)
		if err != nil {
			return nil, err
		}
		// The benchmarks never sleep, so only the costs of cache lines reach them.
		ofLines := slices.DeleteFunc(s.reaching(machine), func(i int) bool { return !slices.Contains(lineKeys, s.constants[i].key) })
		if len(ofLines) > 0 {
			all = append(all, &evidence{machine: name, constants: ofLines, errors: p.lockCurveErrors(name, byMachine[name])})
		}
	}
	return all, nil
}

var lineKeys = []string{"handoff", "retention", "queue_cost", "copy_gap", "transfer_l3", "transfer_socket", "transfer_remote"}

func machineWith(preset string, set []string) (*settings.Machine, error) {
	s, err := scenarios.Parse(preset, fmt.Appendf(nil, "clients = 1\nmachine.preset = %q", preset), scenarios.Overrides{Set: set})
	if err != nil {
		return nil, err
	}
	return &s.Points[0].Machine, nil
}

func (p project) lockCurveErrors(preset string, points []lockcurves.Point) func(context.Context, [][]string) ([][]float64, error) {
	return func(_ context.Context, sets [][]string) ([][]float64, error) {
		found := make([][]float64, len(sets))
		// A lock curve has no buffer pool, so memory sets no limit.
		return found, p.inParallel(nil, len(sets), func(i int) error {
			machine, err := machineWith(preset, sets[i])
			for n := 0; n < len(points) && err == nil; n++ {
				var nanoseconds float64
				nanoseconds, err = lockcurves.Simulate(machine, points[n].Trial)
				found[i] = append(found[i], math.Log(points[n].Nanoseconds/nanoseconds))
			}
			return err
		})
	}
}

// try simulates the evidence at more sets of places.
func (e *evidence) try(ctx context.Context, s *space, samples [][]float64) error {
	var sets [][]string
	for _, places := range samples {
		sets = append(sets, s.settings(e.constants, places))
	}
	found, err := e.errors(ctx, sets)
	e.samples, e.found = append(e.samples, samples...), append(e.found, found...)
	return err
}
