package exact

import (
	"math"
	"slices"
	"strconv"
)

// Mean returns the mean of values, which must not be empty.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// Variance returns the unbiased sample variance, or 0 for fewer than two values.
func Variance(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	mean, sum := Mean(values), 0.0
	for _, v := range values {
		sum += float64((v - mean) * (v - mean))
	}
	return sum / float64(len(values)-1)
}

// HalfInterval95 returns half the width of the 95% interval of the mean of
// independent values, or 0 for fewer than two.
func HalfInterval95(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	return float64(StudentT95(len(values)-1) * math.Sqrt(Variance(values)/float64(len(values))))
}

// StudentT95 returns the two-sided 95% point of Student's t distribution.
func StudentT95(degrees int) float64 {
	few := [...]float64{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228}
	if degrees <= len(few) {
		return few[degrees-1]
	}
	// The first terms of Fisher's expansion about the normal distribution.
	n := float64(degrees)
	return 1.959964 + (2.37227+(2.8225+2.556/n)/n)/n
}

// HalfIntervalOfBatches returns half the width of the 95% interval of the mean of some runs, given
// their means and the batches of equal length that each falls into. It comes from all the batches,
// but the more the runs differ beyond what those explain, the more only the runs count as independent.
func HalfIntervalOfBatches(means []float64, batches [][]float64) float64 {
	return halfInterval(means, batches, 1)
}

// HalfIntervalOfGaps is HalfIntervalOfBatches for the differences between paired runs. Pairing
// cancels most of what sets whole runs apart, so a moderate spread between them is taken for chance.
func HalfIntervalOfGaps(means []float64, batches [][]float64) float64 {
	const byChance = 3 // about the 7% point of the F distribution for three runs of eight batches
	return halfInterval(means, batches, byChance)
}

func halfInterval(means []float64, batches [][]float64, explained float64) float64 {
	if len(batches) != len(means) || slices.ContainsFunc(batches, func(run []float64) bool { return len(run) < 2 }) {
		return HalfInterval95(means)
	}
	var within float64 // the variance of a run's mean, as its batches estimate it
	degrees := 0
	for _, run := range batches {
		within += Variance(run) / float64(len(run)*len(means))
		degrees += len(run) - 1
	}
	beyond := max(Variance(means)-within, 0)
	sum := within + beyond
	if excess := Variance(means) - float64(explained*within); excess > 0 {
		// Satterthwaite's degrees of freedom for a sum of two variances, kept to those of the batches.
		rest := sum - excess
		effective := float64(sum*sum) / (float64(rest*rest)/float64(degrees) + float64(excess*excess)/float64(len(means)-1))
		degrees = max(int(math.Round(min(effective, float64(degrees)))), 1)
	}
	return float64(StudentT95(degrees) * math.Sqrt(sum/float64(len(means))))
}

// Round returns v to so many significant digits.
func Round(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64) // it reads what it wrote
	return rounded
}
