package workload

import (
	"math"
	"math/bits"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// keys draws row numbers from 0 to rows-1, as pgbench's and sysbench's random functions do.
type keys struct {
	settings.Distribution
	rows    int64
	scatter bool
	// cut is where the uniform draw behind a skewed key starts, so that the key is in range.
	cut float64
	// twoToTheS is a constant of the zipfian acceptance test.
	twoToTheS float64
	// power bends a uniform draw into a Pareto one.
	power float64
}

func newKeys(d settings.Distribution, rows int64, scatter bool) keys {
	k := keys{Distribution: d, rows: rows, scatter: scatter && d.Shape != settings.Uniform}
	switch d.Shape {
	case settings.Exponential:
		k.cut = exact.Exp(-d.Parameter)
	case settings.Pareto:
		k.power = exact.Log(d.Parameter) / exact.Log(1-d.Parameter)
	case settings.Zipfian:
		k.cut = exact.Pow(float64(rows+1), 1-d.Parameter)
		k.twoToTheS = exact.Pow(2, d.Parameter-1)
	}
	return k
}

func (k *keys) draw(r *sim.Random) int64 {
	var row int64
	switch k.Shape {
	case settings.Zipfian:
		row = k.zipfian(r)
	case settings.Special:
		row = k.special(r)
	case settings.Pareto:
		row = k.at(exact.Pow(1-r.Float(), k.power))
	case settings.Gaussian:
		z := r.Normal()
		for math.Abs(z) >= k.Parameter {
			z = r.Normal()
		}
		row = k.at((z + k.Parameter) / float64(2*k.Parameter))
	case settings.Exponential:
		row = k.at(-exact.Log(k.aboveCut(r)) / k.Parameter)
	case settings.NURand:
		row = (r.Below(int64(k.Parameter)+1) | r.Below(k.rows)) % k.rows
	default:
		return r.Below(k.rows)
	}
	if k.scatter {
		return permute(row, k.rows)
	}
	return row
}

func (k *keys) at(share float64) int64 { return max(min(int64(share*float64(k.rows)), k.rows-1), 0) }

// aboveCut returns a uniform draw above cut, up to 1.
func (k *keys) aboveCut(r *sim.Random) float64 { return 1 - float64((1-k.cut)*r.Float()) }

// zipfian is the rejection method of Devroye's "Non-Uniform Random Variate Generation", p. 550.
func (k *keys) zipfian(r *sim.Random) int64 {
	s := k.Parameter - 1
	if k.Parameter < leastSteepZipfian {
		return k.flatZipfian(r)
	}
	for {
		x := math.Floor(exact.Pow(k.aboveCut(r), -1/s))
		if x < 1 || x > float64(k.rows) {
			continue
		}
		t := exact.Pow(1+1/x, s)
		if float64(float64(r.Float()*x)*(t-1))/(k.twoToTheS-1) <= t/k.twoToTheS {
			return int64(x) - 1
		}
	}
}

// leastSteepZipfian is pgbench's lower limit, as its method needs an exponent above 1.
var leastSteepZipfian = basis.Sourced(1.001, "the least exponent for pgbench's way to draw a zipfian key", "pgbench.c")

// flatZipfian is the rejection-inversion of Hörmann and Derflinger (1996). It draws a point
// under the curve of x to the minus s, and keeps it if it lies within the nearest key's own weight.
func (k *keys) flatZipfian(r *sim.Random) int64 {
	e := 1 - k.Parameter
	areaTo, inverse := func(x float64) float64 { return (exact.Pow(x, e) - 1) / e }, func(area float64) float64 { return exact.Pow(1+float64(area*e), 1/e) }
	if math.Abs(e) < float64(leastSteepZipfian-1)/1000 { // the limit as s goes to 1
		areaTo, inverse = exact.Log, exact.Exp
	}
	halfAbove := func(key float64) float64 { return areaTo((float64(2*key) + 1) / 2) }
	low, high := halfAbove(1)-1, halfAbove(float64(k.rows))
	for {
		area := low + float64(r.Float()*(high-low))
		key := min(max(math.Round(inverse(area)), 1), float64(k.rows))
		if area >= halfAbove(key)-exact.Pow(key, -k.Parameter) {
			return int64(key) - 1
		}
	}
}

// special is sysbench's at its defaults. A quarter of the keys are the mean of twelve uniform ones. The rest
// lie in the hundredth in the middle, or rather in its upper three quarters, since one draw decides both.
func (k *keys) special(r *sim.Random) int64 {
	const spreadOneIn, summed, hotOneIn = 4, 12, 100
	draw, span := r.Float(), float64(k.rows-1)
	if float64(draw*spreadOneIn) >= 1 {
		return min(int64(float64(draw*(span/hotOneIn+1))+float64(span/2)-span/(2*hotOneIn)), k.rows-1)
	}
	var sum float64
	for range summed {
		sum += r.Float()
	}
	return int64(float64(sum*span) / summed)
}

// permute maps the numbers below n one to one. It scrambles within the next
// power of two, and again whenever the result is too large.
func permute(x, n int64) int64 {
	width := bits.Len64(uint64(n - 1))
	mask, value := uint64(1)<<width-1, uint64(x)
	for {
		for round := uint64(1); round <= 3; round++ {
			value = (value*(sim.Mix(round)|1) + round) & mask
			value ^= value >> (width/2 + 1)
		}
		if int64(value) < n {
			return int64(value)
		}
	}
}
