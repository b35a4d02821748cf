package workload

import (
	"math"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// The shares follow from pgbench's manual.
func TestKeysFollowTheirDistributions(t *testing.T) {
	const rows, draws = 10, 200_000
	normal := func(z float64) float64 { return (1 + math.Erf(z/math.Sqrt2)) / 2 }
	for d, weight := range map[settings.Distribution]func(row float64) float64{
		{Shape: settings.Uniform}:                   func(float64) float64 { return 1 },
		{Shape: settings.Zipfian, Parameter: 1.001}: func(row float64) float64 { return math.Pow(row+1, -1.001) },
		{Shape: settings.Zipfian, Parameter: 2.5}:   func(row float64) float64 { return math.Pow(row+1, -2.5) },
		{Shape: settings.Exponential, Parameter: 5}: func(row float64) float64 { return math.Exp(-5 * row / rows) },
		{Shape: settings.Gaussian, Parameter: 2.5}: func(row float64) float64 {
			return normal(5*(row+1)/rows-2.5) - normal(5*row/rows-2.5)
		},
	} {
		k, random := newKeys(d, rows, false), sim.Seed(1).Stream()
		var counts [rows]float64
		for range draws {
			counts[k.draw(&random)]++
		}
		sum := 0.0
		for row := range rows {
			sum += weight(float64(row))
		}
		for row, count := range counts {
			if got, want := count/draws, weight(float64(row))/sum; !(math.Abs(got-want) < 0.004) {
				t.Errorf("%v: row %d has %.4f of the draws, want %.4f", d, row, got, want)
			}
		}
	}
}

func TestScatteringIsOneToOne(t *testing.T) {
	for n := int64(1); n <= 300; n++ {
		seen := make([]bool, n)
		for x := range n {
			seen[permute(x, n)] = true
		}
		if slices.Contains(seen, false) {
			t.Fatalf("two of %d rows go to one place", n)
		}
	}
}
