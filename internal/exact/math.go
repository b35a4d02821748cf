// Package exact has arithmetic that gives the same bits on every processor.
//
// Go's math.Exp, Log and Pow do not, and the compiler may fuse a*b+c into one
// rounding on some architectures. On the path to a result, use these functions
// and wrap each product in float64(...), which forbids fusing.
package exact

import "math"

// Exp returns e to the power x.
func Exp(x float64) float64 {
	switch {
	case x < -745:
		return 0
	case x > 709:
		return math.Inf(1)
	}
	// ln 2 in two parts, so that taking out a multiple of it loses no digits.
	const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	twos := math.Round(x / math.Ln2)
	rest := x - float64(twos*ln2High) - float64(twos*ln2Low)
	sum := 0.0
	for _, coefficient := range expSeries {
		sum = float64(sum*rest) + coefficient
	}
	return math.Ldexp(sum, int(twos))
}

// expSeries holds 1/n! from n = 13 down to 0.
var expSeries = [...]float64{
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// Log returns the natural logarithm of x, which must not be negative.
func Log(x float64) float64 {
	if x == 0 {
		return math.Inf(-1)
	}
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = float64(fraction*2), twos-1
	}
	// ln f = 2 artanh((f-1)/(f+1)), whose series converges fast near f = 1.
	s := (fraction - 1) / (fraction + 1)
	square, sum := float64(s*s), 0.0
	for _, coefficient := range artanhSeries {
		sum = float64(sum*square) + coefficient
	}
	return float64(float64(2*s)*sum) + float64(float64(twos)*math.Ln2)
}

var artanhSeries = [...]float64{
	1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1,
}

// Pow returns x, which must be positive, to the power y.
func Pow(x, y float64) float64 { return Exp(float64(y * Log(x))) }
