package fit

import "math"

// These few operations stand in for gonum's, whose last bits differ among processors.

func dot(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func length(a []float64) float64 { return math.Sqrt(dot(a, a)) }

func rootMeanSquare(a []float64) float64 { return math.Sqrt(dot(a, a) / float64(len(a))) }

// addScaled returns a + factor*b, where a nil b is zero.
func addScaled(a []float64, factor float64, b []float64) []float64 {
	sum := append([]float64(nil), a...)
	for i := range b {
		sum[i] += float64(factor * b[i])
	}
	return sum
}

func scaled(factor float64, a []float64) []float64 {
	return addScaled(make([]float64, len(a)), factor, a)
}

// combine returns the weighted sum of columns, which have n rows or are nil.
func combine(columns [][]float64, weights []float64, n int) []float64 {
	sum := make([]float64, n)
	for i, column := range columns {
		sum = addScaled(sum, weights[i], column)
	}
	return sum
}

// leastSquares returns the weights that bring combine closest to target. A
// little damping makes columns that are alike share the work, instead of
// cancelling each other with huge weights.
func leastSquares(columns [][]float64, target []float64) []float64 {
	const damping, tiny = 1e-4, 1e-12
	n := len(columns)
	equations := make([][]float64, n) // the normal equations, each with its right side
	for i, column := range columns {
		equations[i] = make([]float64, n+1)
		for j, other := range columns {
			if other != nil {
				equations[i][j] = dot(column, other)
			}
		}
		equations[i][i] = float64(equations[i][i]*(1+damping)) + tiny
		equations[i][n] = dot(column, target)
	}
	// The matrix is positive definite, so elimination needs no pivoting.
	for i := range n {
		equations[i] = scaled(1/equations[i][i], equations[i])
		for j := range n {
			if j != i {
				equations[j] = addScaled(equations[j], -equations[j][i], equations[i])
			}
		}
	}
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = equations[i][n]
	}
	return weights
}
