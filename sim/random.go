package sim

import (
	"hash/fnv"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/bufsim/bufsim/internal/exact"
)

// Seed is the root of a family of random streams.
type Seed uint64

// Derive returns the seed for one purpose and, where several need it, one of them.
// A stream for each purpose keeps a change in one part of a model from
// shifting the draws of another.
func (s Seed) Derive(purpose string, number int) Seed {
	name := fnv.New64a()
	_, _ = name.Write([]byte(purpose)) // a hash never fails
	return Seed(Mix(Mix(uint64(s)^name.Sum64()) + uint64(number)))
}

// Stream returns the stream that s seeds.
func (s Seed) Stream() Random { return Random{*rand.NewPCG(uint64(s), Mix(uint64(s)))} }

// Mix scrambles x, one to one. It is the last stage of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Random is a stream of random numbers that is the same on every processor.
// Copying it saves its place.
type Random struct{ pcg rand.PCG }

// Uint64 returns 64 random bits.
func (r *Random) Uint64() uint64 { return r.pcg.Uint64() }

// Below returns a number from 0 to n-1.
func (r *Random) Below(n int64) int64 {
	high, _ := bits.Mul64(r.pcg.Uint64(), uint64(n))
	return int64(high)
}

// Float returns a number from 0 up to, but not including, 1.
func (r *Random) Float() float64 { return float64(float64(r.pcg.Uint64()>>11) / (1 << 53)) }

// Exponential returns an exponentially distributed time.
func (r *Random) Exponential(mean Time) Time { return mean.Times(-exact.Log(1 - r.Float())) }

// Normal returns a draw from the standard normal distribution, by Marsaglia's polar method.
func (r *Random) Normal() float64 {
	for {
		x, y := float64(2*r.Float())-1, float64(2*r.Float())-1
		if s := float64(x*x) + float64(y*y); s > 0 && s < 1 {
			return float64(x * math.Sqrt(-2*exact.Log(s)/s))
		}
	}
}
