package workload

import (
	"math"
	"math/bits"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// keys draws row numbers from 0 to rows-1, as pgbench's random functions do.
type keys struct {
	settings.Distribution
	rows    int64
	scatter bool
	// cut is where the uniform draw behind a skewed key starts, so that the key is in range.
	cut float64
	// twoToTheS is a constant of the zipfian acceptance test.
	twoToTheS float64
}

func newKeys(d settings.Distribution, rows int64, scatter bool) keys {
	k := keys{Distribution: d, rows: rows, scatter: scatter && d.Shape != settings.Uniform}
	switch d.Shape {
	case settings.Exponential:
		k.cut = exact.Exp(-d.Parameter)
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
