package pgscript

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sort"

	"github.com/bufsim/bufsim/internal/settings"
)

var randomFunctions = map[string]settings.Shape{
	"random": settings.Uniform, "random_zipfian": settings.Zipfian,
	"random_gaussian": settings.Gaussian, "random_exponential": settings.Exponential,
}

// quantile returns where in its distribution a draw falls in this turn. Over all turns each draw
// takes every equal slice once, so a few hundred give a branch its share to a fraction of a percent.
func (c *Client) quantile(draw int) float64 {
	if c.slices[draw] == nil {
		c.slices[draw] = rand.New(rand.NewPCG(uint64(draw), 1)).Perm(c.turns)
	}
	return (float64(c.slices[draw][c.turn%c.turns]) + float64(c.within.Float64())) / float64(c.turns)
}

// random is pgbench's random functions, whose arguments are the bounds and any parameter.
func (c *Client) random(draw int, shape settings.Shape, arguments []Value) (Value, error) {
	low, lowErr := arguments[0].whole()
	high, highErr := arguments[1].whole()
	if lowErr != nil || highErr != nil || high < low || high-low < 0 {
		return Value{}, errors.New("a random function's range is empty, or too large")
	}
	d := settings.Distribution{Shape: shape}
	if shape != settings.Uniform {
		if err := d.UnmarshalText(fmt.Appendf(nil, "%s(%g)", shape, arguments[2].float())); err != nil {
			return Value{}, err
		}
	}
	count := float64(high-low) + 1
	offset := min(uint64(RankAt(d, c.quantile(draw), count)), uint64(high-low))
	source := Source{Draw: draw, Distribution: d, Low: arguments[0].bounds()[0], High: arguments[1].bounds()[1]}
	if start := arguments[0].Source; start.Count > count { // a small step from another draw
		source.Distribution, source.Scattered = start.Distribution, start.Scattered
	}
	source.Count, source.FromScale = source.High-source.Low+1, arguments[1].fromScale
	return Value{data: low + int64(offset), Source: source}, nil
}

// RankAt inverts a distribution over so many ranks, which count from 0.
func RankAt(d settings.Distribution, quantile, ranks float64) float64 {
	p := d.Parameter
	switch d.Shape {
	case settings.Gaussian:
		z := float64(math.Sqrt2 * math.Erfinv((2*quantile-1)*math.Erf(p/math.Sqrt2)))
		return ranks * min(max(z+p, 0)/(2*p), 1)
	case settings.Exponential:
		return ranks * min(-math.Log1p(quantile*math.Expm1(-p))/p, 1)
	case settings.Zipfian:
		wanted := quantile * ZipfianMass(p, ranks)
		return float64(sort.Search(int(min(ranks, 1<<53)), func(rank int) bool { return ZipfianMass(p, float64(rank+1)) > wanted }))
	}
	return ranks * quantile
}

// ZipfianMass sums 1/k^s over the first ranks. Beyond a few terms it integrates.
func ZipfianMass(s, ranks float64) (mass float64) {
	const summed = 10
	for k := 1.0; k <= min(ranks, summed); k++ {
		mass += math.Pow(k, -s)
	}
	from, to := summed+0.5, max(ranks, summed)+0.5
	if math.Abs(s-1) < 1e-6 {
		return mass + math.Log(to/from)
	}
	return mass + (math.Pow(to, 1-s)-math.Pow(from, 1-s))/(1-s)
}
