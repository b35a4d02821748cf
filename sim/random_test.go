package sim_test

import (
	"testing"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/sim"
)

func TestDrawsHaveTheirMeansAndVariances(t *testing.T) {
	random := sim.Seed(1).Stream()
	for _, d := range []struct {
		name           string
		draw           func() float64
		mean, variance float64
	}{
		{"Float", random.Float, 0.5, 1.0 / 12},
		{"Below", func() float64 { return float64(random.Below(6)) }, 2.5, 35.0 / 12},
		{"Exponential", func() float64 { return random.Exponential(sim.Second).Seconds() }, 1, 1},
		{"Normal", func() float64 { return 1 + random.Normal() }, 1, 1},
	} {
		values := make([]float64, 200_000)
		for i := range values {
			values[i] = d.draw()
		}
		simtest.Near(t, "the mean of "+d.name, exact.Mean(values), d.mean, 0.01)
		simtest.Near(t, "the variance of "+d.name, exact.Variance(values), d.variance, 0.02)
	}
}

func TestEachPurposeHasAStreamOfItsOwn(t *testing.T) {
	first := func(seed sim.Seed, purpose string, number int) uint64 {
		random := seed.Derive(purpose, number).Stream()
		return random.Uint64()
	}
	draws := map[uint64]bool{}
	for _, draw := range []uint64{first(1, "a", 0), first(1, "a", 0), first(2, "a", 0), first(1, "b", 0), first(1, "a", 1)} {
		draws[draw] = true
	}
	if len(draws) != 4 {
		t.Errorf("four streams, one of them made twice, began in %d ways", len(draws))
	}
}
