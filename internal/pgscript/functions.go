package pgscript

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/bufsim/bufsim/sim"
)

// function is one of pgbench's operators or functions of numbers, but not a random one.
type function struct {
	least, most int // arguments
	apply       func(arguments []Value) (any, error)
}

var functions = map[string]function{
	"+": arithmetic((*big.Int).Add, func(a, b float64) float64 { return a + b }),
	"-": arithmetic((*big.Int).Sub, func(a, b float64) float64 { return a - b }),
	"*": arithmetic((*big.Int).Mul, func(a, b float64) float64 { return a * b }),
	"/": dividing(arithmetic((*big.Int).Quo, func(a, b float64) float64 { return a / b })),
	"%": remainder, "mod": remainder,

	"&":  ofWholes(2, 2, func(n []int64) int64 { return n[0] & n[1] }),
	"|":  ofWholes(2, 2, func(n []int64) int64 { return n[0] | n[1] }),
	"#":  ofWholes(2, 2, func(n []int64) int64 { return n[0] ^ n[1] }),
	"<<": ofWholes(2, 2, func(n []int64) int64 { return n[0] << (n[1] & 63) }),
	">>": ofWholes(2, 2, func(n []int64) int64 { return n[0] >> (n[1] & 63) }),

	"=": comparison(0), "<>": comparison(-1, 1), "!=": comparison(-1, 1),
	"<": comparison(-1), "<=": comparison(-1, 0), ">": comparison(1), ">=": comparison(0, 1),

	"int": ofWholes(1, 1, func(n []int64) int64 { return n[0] }), "double": ofFraction(func(x float64) float64 { return x }),
	"exp": ofFraction(math.Exp), "ln": ofFraction(math.Log), "sqrt": ofFraction(math.Sqrt),
	"pow": power, "power": power,
	"pi":       {0, 0, func([]Value) (any, error) { return math.Pi, nil }},
	"debug":    {1, 1, func(v []Value) (any, error) { return v[0].data, nil }},
	"abs":      {1, 1, absolute},
	"least":    {1, math.MaxInt, func(v []Value) (any, error) { return slices.MinFunc(v, compare).data, nil }},
	"greatest": {1, math.MaxInt, func(v []Value) (any, error) { return slices.MaxFunc(v, compare).data, nil }},

	// pgbench seeds these from the clock, so only the spread of their results can matter.
	"hash": hash, "hash_murmur2": hash, "hash_fnv1a": hash,
	"permute": dividing(ofWholes(2, 3, permute)),
}

var (
	remainder = dividing(ofWholes(2, 2, func(n []int64) int64 { return n[0] % n[1] }))
	power     = function{2, 2, func(v []Value) (any, error) { return math.Pow(v[0].float(), v[1].float()), nil }}
	hash      = ofWholes(1, 2, func(n []int64) int64 { return int64(sim.Mix(uint64(n[0]) + 1)) })
)

func arithmetic(ofWhole func(result, a, b *big.Int) *big.Int, ofFractions func(a, b float64) float64) function {
	return function{2, 2, func(v []Value) (any, error) {
		if !v[0].isWhole() || !v[1].isWhole() {
			return ofFractions(v[0].float(), v[1].float()), nil
		}
		if result := ofWhole(new(big.Int), big.NewInt(v[0].data.(int64)), big.NewInt(v[1].data.(int64))); result.IsInt64() {
			return result.Int64(), nil
		}
		return nil, errOutOfRange
	}}
}

var errZeroDivisor = errors.New("it divides by zero")

func dividing(f function) function {
	return function{f.least, f.most, func(v []Value) (any, error) {
		if v[1].float() == 0 {
			return nil, errZeroDivisor
		}
		return f.apply(v)
	}}
}

func ofWholes(least, most int, apply func([]int64) int64) function {
	return function{least, most, func(v []Value) (_ any, err error) {
		wholes := make([]int64, len(v))
		for i := range v {
			if wholes[i], err = v[i].whole(); err != nil {
				return nil, err
			}
			if i == 1 && wholes[i] == 0 && v[i].float() != 0 {
				return nil, errOutOfRange // a fraction that has become a divisor of zero
			}
		}
		return apply(wholes), nil
	}}
}

func ofFraction(apply func(float64) float64) function {
	return function{1, 1, func(v []Value) (any, error) { return apply(v[0].float()), nil }}
}

func compare(a, b Value) int {
	if a.isWhole() && b.isWhole() {
		return cmp.Compare(a.data.(int64), b.data.(int64))
	}
	return cmp.Compare(a.float(), b.float())
}

// comparison is true for some of compare's outcomes.
func comparison(outcomes ...int) function {
	return function{2, 2, func(v []Value) (any, error) { return slices.Contains(outcomes, compare(v[0], v[1])), nil }}
}

func absolute(v []Value) (any, error) {
	if whole, is := v[0].data.(int64); is {
		return max(whole, -whole), nil
	}
	return math.Abs(v[0].float()), nil
}

// permute multiplies by a prime above any table's size, which maps the numbers below a size one to one.
func permute(n []int64) int64 {
	product := new(big.Int).Mul(big.NewInt(n[0]), big.NewInt(1_000_000_000_039))
	return product.Mod(product, big.NewInt(n[1])).Int64()
}
