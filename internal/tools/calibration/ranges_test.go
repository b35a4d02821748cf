package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/trust"
)

func TestTheFitFindsTheQuantilesOfKnownErrors(t *testing.T) {
	const always, contention, quantile = 0.05, 0.3, 1.75 // of a normal distribution, beyond which lies the tail
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (seen []observation) {
		for range 1500 {
			share := random.Float64()
			miss := random.NormFloat64() * math.Hypot(always, contention*share)
			seen = append(seen, observation{subject: ofPoint, miss: miss, signals: trust.Signals{"always": 1, "contention": share}})
		}
		return seen
	}
	f := fitFunctions(append(draw(), observation{subject: ofChange, signals: trust.Signals{"always": 1}})).Point
	simtest.Near(t, "the weight of contention", f.Above["contention"], quantile*contention, 0.1)
	held, _ := coverage(draw(), func(string) trust.Functions { return trust.Functions{Point: f} })
	simtest.Near(t, "the share of other errors that the ranges hold", held, 1-2*tail, 0.03)
}

func TestTheRangesAreThoseOfTheStoredErrors(t *testing.T) {
	seen, err := project{root: "../../.."}.readObservations()
	if err != nil {
		t.Fatal(err)
	}
	// The optimiser's last digits differ between processors.
	if difference := cmp.Diff(fitFunctions(seen), trust.Fitted, cmpopts.EquateApprox(0.1, 0.03)); difference != "" {
		t.Errorf("%s is out of date; run: %s ranges\n%s", functionsFile, command, difference)
	}
}

func TestOnlySetsThatFitNearlyAsWellJoinTheEnsemble(t *testing.T) {
	e := &evidence{samples: [][]float64{{0.5}, {0.1}, {0.7}}, found: [][]float64{{0, 0}, {1, 1}, {0.1, -0.1}}}
	if got, want := nearlyAsGood([]*evidence{e}), [][]float64{{0.7}, {0.5}}; !cmp.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
}
