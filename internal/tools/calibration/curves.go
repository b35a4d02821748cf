package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

// curve is a scenario with published points, which short runs can score.
type curve struct {
	name, file string
	text       []byte
	own        presetFile // what its [machine] sets
	scenario   *scenarios.Scenario
	// targets are the points to score, and anchor the one that gives the CPU cost, or -1.
	targets []int
	anchor  int
}

const cpuKey = "workload.cpu_per_transaction"

// curves reads the checkout's scenarios that have published points. Those that are wanted become targets.
func (p project) curves(wanted func(*scenarios.Measured) bool) (curves []*curve, err error) {
	files, _ := filepath.Glob(p.path("scenarios/*/*.toml")) // the pattern is sound
	for _, file := range files {
		c := &curve{name: strings.TrimSuffix(filepath.Base(file), ".toml"), file: file, anchor: -1}
		if c.text, err = os.ReadFile(file); err != nil {
			return nil, err
		}
		if !bytes.Contains(c.text, []byte("[[measured]]")) {
			continue
		}
		if c.scenario, err = c.with(nil); err == nil {
			err = toml.Unmarshal(c.text, &c.own)
		}
		if err != nil {
			return nil, err
		}
		for i, point := range c.scenario.Points {
			switch m := point.Measured; {
			case m == nil:
			case c.anchor < 0 && m.Fitted && slices.Contains(c.scenario.Fit, cpuKey):
				c.anchor = i
			case wanted(m) && p.only.MatchString(fmt.Sprint(c.name, " ", point.Variant, " ", point.Clients)):
				c.targets = append(c.targets, i)
			}
		}
		if len(c.targets) > 0 {
			curves = append(curves, c)
		}
	}
	return curves, nil
}

func (c *curve) with(set []string) (*scenarios.Scenario, error) {
	return scenarios.Parse(c.file, c.text, scenarios.Overrides{Set: set})
}

func (c *curve) machine() *settings.Machine { return &c.scenario.Points[0].Machine }

// shorten makes a point cheap enough to simulate for many sets of constants.
func (p project) shorten(point settings.Point) settings.Point {
	if p.inFull {
		return point
	}
	setup := *point.Setup
	run := &setup.Run
	run.Precision, run.MinTransactions, run.Repeats, run.MaxSteps = 0.2, 1500, 2, 1_200_000
	run.Shortcuts = false
	if run.Duration > 0 {
		run.Repeats, run.MaxSteps = 1, 4_000_000
	} else if point.Clients <= point.Machine.Cores/2 {
		run.Repeats = 1 // there is no second state to look for
	}
	if data := setup.Workload.DataPages(); setup.Postgres.SharedBuffers > 2*data {
		// Empty buffers cost the host much, and change nothing but the size of the commit log.
		setup.Postgres.TransactionBuffers = settings.Pages(setup.Postgres.CLOGSlots())
		setup.Postgres.SharedBuffers = max(data+data/4, min(setup.Postgres.SharedBuffers, settings.GB.Pages()))
	}
	return settings.Point{Setup: &setup, Clients: point.Clients}
}

// errorAt returns the logarithm of simulated over measured throughput, in a short run.
func (p project) errorAt(ctx context.Context, point scenarios.Point) (float64, error) {
	figures, err := p.model.Measure(ctx, p.shorten(point.Point))
	return math.Log(max(figures.Throughput, 1) / point.Measured.Throughput), err
}

// anchored returns a curve's scenario with some settings, and the CPU cost that its anchor then asks for.
// The search needs that for every sample, and only roughly. So this works the slope out, which fit.Problem.Solve
// would simulate, and does not check its last step: one short run often does, where Solve takes three or more.
func (p project) anchored(ctx context.Context, c *curve, set []string) (*scenarios.Scenario, error) {
	const closeEnough, mostSteps = 0.03, 4
	set = slices.Concat(set, p.set)
	s, err := c.with(set)
	for step, miss := 0, math.Inf(1); err == nil && c.anchor >= 0 && step < mostSteps && math.Abs(miss) > closeEnough; step++ {
		anchor := s.Points[c.anchor]
		if miss, err = p.errorAt(ctx, anchor); err != nil {
			break
		}
		// What a busy core's transaction lacks in time is added to its private work.
		cycle := float64(min(anchor.Clients, anchor.Machine.Cores)) * float64(sim.Second) / anchor.Measured.Throughput
		cpu := float64(anchor.Workload.CPUPerTransaction)
		s, err = c.with(append(set, cpuKey+"="+scenarios.Spell(cpuKey, max(cpu+cycle*(1-math.Exp(-miss)), cpu/2))))
	}
	return s, err
}

// errors returns the targets' errors for each list of settings. They are simulated
// point by point, so that one warm-up serves all the lists.
func (p project) errors(ctx context.Context, c *curve, sets [][]string) ([][]float64, error) {
	points, err := p.shortPoints(c)
	if err != nil {
		return nil, err
	}
	trials, found := make([]*scenarios.Scenario, len(sets)), make([][]float64, len(sets))
	err = p.inParallel(points, len(sets), func(i int) (err error) {
		found[i] = make([]float64, len(c.targets))
		trials[i], err = p.anchored(ctx, c, sets[i])
		return err
	})
	if err == nil {
		err = p.inParallel(points, len(sets)*len(c.targets), func(job int) (err error) {
			i, target := job%len(sets), job/len(sets)
			found[i][target], err = p.errorAt(ctx, trials[i].Points[c.targets[target]])
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	return found, nil
}

// shortPoints returns a curve's anchor and targets as errors simulates them.
func (p project) shortPoints(c *curve) (points []scenarios.Point, err error) {
	s, err := c.with(p.set)
	if err != nil {
		return nil, err
	}
	for i, point := range s.Points {
		if i == c.anchor || slices.Contains(c.targets, i) {
			point.Point = p.shorten(point.Point)
			points = append(points, point)
		}
	}
	return points, nil
}

func inCalibration(m *scenarios.Measured) bool { return m.Calibration }
func notFitted(m *scenarios.Measured) bool     { return m.Calibration || !m.Fitted }
