package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/sim"
	"gonum.org/v1/gonum/floats"
)

// search says how long the fit looks.
type search struct {
	rounds, samples int
	radius          float64
}

// around returns a centre, and pairs of samples on opposite sides of it.
func (s search) around(centre []float64, random *sim.Random) [][]float64 {
	samples := [][]float64{centre}
	for len(samples) < s.samples {
		one, other := slices.Clone(centre), slices.Clone(centre)
		for i := range centre {
			offset := s.radius * (2*random.Float() - 1)
			one[i], other[i] = min(max(centre[i]+offset, 0), 1), min(max(centre[i]-offset, 0), 1)
		}
		samples = append(samples, one)
		if len(samples) < s.samples/2 { // the first few come in pairs, which steadies the level
			samples = append(samples, other)
		}
	}
	return samples
}

func evenly(*evidence) float64 { return 1 }

func (p project) spaceAndEvidence() (*space, []*evidence, error) {
	s, err := p.space()
	if err != nil {
		return nil, nil, err
	}
	all, err := p.evidence(s)
	if err == nil && len(all) == 0 {
		err = errors.New("no calibration point matches --only and --move")
	}
	return s, all, err
}

func (p project) fit(ctx context.Context) error {
	s, all, err := p.spaceAndEvidence()
	if err != nil {
		return err
	}
	var reached []int
	for _, e := range all {
		reached = append(reached, e.constants...)
	}
	reached = slices.Compact(slices.Sorted(slices.Values(reached)))

	best := s.present
	for round := range p.search.rounds {
		if best, err = p.improve(ctx, s, all, best, round); err != nil {
			return err
		}
	}
	if best, err = p.confirm(ctx, s, best); err == nil {
		err = p.writePresets(s, reached, best)
	}
	if err != nil {
		return err
	}
	// A scenario that cannot be refitted must not cost the rest of a long run.
	err = p.refitScenariosWith(ctx, s, best)
	if p.isWhole() {
		err = errors.Join(err, p.writeDoubts(ctx, s, all, best))
	}
	return err
}

// sample simulates sets of constants around some places, the first of which is those, and fits the planes there.
func (p project) sample(ctx context.Context, s *space, all []*evidence, centre []float64, round int) error {
	random := sim.Seed(1).Derive("samples", round).Stream()
	samples := p.search.around(centre, &random)
	for _, e := range all {
		if err := e.try(ctx, s, samples); err != nil {
			return err
		}
		if err := e.fitPlanes(centre, p.search.radius); err != nil {
			return err
		}
	}
	return nil
}

// improve samples around some places, and returns the best that have been simulated so far.
func (p project) improve(ctx context.Context, s *space, all []*evidence, centre []float64, round int) ([]float64, error) {
	first := len(all[0].samples)
	if err := p.sample(ctx, s, all, centre, round); err != nil {
		return nil, err
	}
	simulated := lossOfSample(all, first)
	target, err := newProblem(all, centre, p.search.radius, evenly).solve()
	if err != nil {
		return nil, err
	}
	// A plane knows nothing of a cliff just beyond its samples, so the step is simulated before it is taken.
	halfway := floats.AddScaledTo(make([]float64, len(centre)), centre, 0.5, floats.SubTo(make([]float64, len(centre)), target, centre))
	for _, e := range all {
		if err := e.try(ctx, s, [][]float64{halfway, target}); err != nil {
			return nil, err
		}
	}
	best := bestTried(s, all)
	fmt.Fprintf(p.stdout, "round %d: the loss was %.1f at its start, and %.1f at the step that the planes gave\n", round+1, simulated, lossOfSample(all, len(all[0].samples)-1))
	return best, nil
}

// confirm gives a preset its present constants back, unless the proposed ones also do better in full runs.
// The best of many short runs is partly the luckiest, above all where a point has two states.
func (p project) confirm(ctx context.Context, s *space, proposed []float64) ([]float64, error) {
	p.inFull = true
	all, err := p.evidence(s)
	for i := 0; i < len(all) && err == nil; i++ {
		err = all[i].try(ctx, s, [][]float64{s.present, proposed})
	}
	if err != nil {
		return nil, err
	}
	for i, c := range s.constants {
		if reached := s.evidenceOf(c.file, all); len(reached) > 0 && (i == 0 || c.file != s.constants[i-1].file) {
			fmt.Fprintf(p.stdout, "%s: in full runs the loss is %.1f as it is, and %.1f as proposed\n", c.file, lossOfSample(reached, 0), lossOfSample(reached, 1))
		}
	}
	return bestTried(s, all), nil
}

func lossOfSample(some []*evidence, sample int) (loss float64) {
	for _, e := range some {
		loss += e.loss(e.found[sample])
	}
	return loss
}

// bestTried gives each preset its constants from the sample that suited its own evidence best. Presets share few curves.
func bestTried(s *space, all []*evidence) []float64 {
	samples := all[0].samples
	best := make([]float64, len(s.constants))
	for i, c := range s.constants {
		reached, chosen := s.evidenceOf(c.file, all), 0
		for sample := range samples {
			if lossOfSample(reached, sample) < lossOfSample(reached, chosen) {
				chosen = sample
			}
		}
		best[i] = samples[chosen][i]
	}
	return best
}

// evidenceOf returns the evidence that a preset's constants reach.
func (s *space) evidenceOf(file string, all []*evidence) []*evidence {
	return slices.DeleteFunc(slices.Clone(all), func(e *evidence) bool {
		return !slices.ContainsFunc(e.constants, func(i int) bool { return s.constants[i].file == file })
	})
}
