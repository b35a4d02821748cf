package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/sim"
)

// How much the constants owe to one machine, and which others would do as well.

const ensembleFile = "scenarios/ensemble.csv"

// farReach is further than a round of the fit goes, as a share of each constant's range.
const farReach = 0.3

// doubts renews the left-out errors, the ranges and the ensemble for the presets as they are.
func (p project) doubts(ctx context.Context) error {
	if !p.isWhole() {
		return errors.New("doubts needs all the evidence; leave out --only, --move and --set")
	}
	s, all, err := p.spaceAndEvidence()
	if err != nil {
		return err
	}
	if err := p.sample(ctx, s, all, s.present, 0); err != nil {
		return err
	}
	return p.writeDoubts(ctx, s, all, s.present)
}

func (p project) writeDoubts(ctx context.Context, s *space, all []*evidence, best []float64) error {
	return errors.Join(p.leaveEachOut(ctx, s, all, best), p.writeEnsemble(ctx, s, all, best))
}

// writeEnsemble keeps sets of constants that were simulated, and fit nearly as well as the best.
func (p project) writeEnsemble(ctx context.Context, s *space, all []*evidence, best []float64) error {
	const members = 8
	candidates, err := rivals(all, best, members)
	if err != nil {
		return err
	}
	for _, e := range all {
		if err := e.try(ctx, s, append(candidates, s.extremes(best)...)); err != nil {
			return err
		}
	}
	rows := [][]string{{"preset", "key"}}
	for member := range members {
		rows[0] = append(rows[0], strconv.Itoa(member+1))
	}
	for i, c := range s.constants {
		row, kept := []string{c.file, c.key}, nearlyAsGood(s.evidenceOf(c.file, all))
		for member := range members {
			row = append(row, c.spell(kept[member%len(kept)][i]))
		}
		if i == 0 || s.constants[i-1].file != c.file {
			fmt.Fprintf(p.stdout, "%s: %d of %d sets fit nearly as well as the best\n", c.file, len(kept), len(all[0].samples))
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	return errors.Join(csv.NewWriter(&text).WriteAll(rows), p.write(ensembleFile, text.String()))
}

// rivals returns sets of constants that might have been the best. Each is the best on the planes with random
// weights for the curves, as if other mails had been published, and with random places for what no curve decides.
func rivals(all []*evidence, best []float64, count int) (sets [][]float64, err error) {
	random := sim.Seed(1).Derive("ensemble", 0).Stream()
	for range count {
		search := newProblem(all, best, farReach, func(*evidence) float64 { return -math.Log(1 - random.Float()) })
		for i := range search.guess {
			search.guess[i] = random.Float()
		}
		places, err := search.solve()
		if err != nil {
			return nil, err
		}
		sets = append(sets, places)
	}
	return sets, nil
}

// extremes returns the best set with the costs of cache lines at the ends of their ranges: all low, all high, and
// two mixtures. Curves with few clients fit those as well, the planes do not reach so far, and they can decide a change.
func (s *space) extremes(best []float64) (sets [][]float64) {
	for _, ends := range [][2]float64{{0, 1}, {1, 0}, {1, 1}, {0, 0}} {
		places := slices.Clone(best)
		for i, c := range s.constants {
			if n := slices.Index(lineKeys, c.key); n >= 0 {
				places[i] = ends[n%2]
			}
		}
		sets = append(sets, places)
	}
	return sets
}

// nearlyAsGood returns the samples whose loss on some evidence is near the least. The
// latest come first, since they lie furthest from the presets.
func nearlyAsGood(some []*evidence) (kept [][]float64) {
	const factor, slack = 1.25, 1 // the slack is about one more point that is 25% off
	losses := make([]float64, len(some[0].samples))
	for sample := range losses {
		losses[sample] = lossOfSample(some, sample)
	}
	for sample, loss := range slices.Backward(losses) {
		if loss <= factor*slices.Min(losses)+slack {
			kept = append(kept, some[0].samples[sample])
		}
	}
	return kept
}
