package live

import (
	"math"
	"slices"
)

// A scenario counts in whole numbers, but the mean transaction may run a statement 0.3 times, or probe an index 2.5 times.
// So it is cut into a few kinds, each with whole numbers, whose mean is right.

// hand is one such kind.
type hand struct {
	share  float64
	counts []int64
}

// deal lays the amounts' fractions end to end around a circle. Each arc between two of their ends is a hand.
func deal(amounts []float64) (hands []hand) {
	const negligible = 1e-7
	ends, cuts := make([]float64, len(amounts)+1), []float64{0, 1}
	for i, amount := range amounts {
		ends[i+1] = ends[i] + amount
		cuts = append(cuts, math.Mod(ends[i+1], 1))
	}
	slices.Sort(cuts)
	for i, cut := range cuts[1:] {
		h, middle := hand{share: cut - cuts[i]}, float64((cuts[i]+cut)/2)
		for j := range amounts {
			h.counts = append(h.counts, int64(math.Ceil(ends[j+1]-middle)-math.Ceil(ends[j]-middle)))
		}
		if h.share > negligible {
			hands = append(hands, h)
		}
	}
	return hands
}

// group is statements that run together, so many times in the mean transaction.
type group struct {
	statements []*statement
	times      float64
}

// dealStatements returns transactions like a model, whose weights come to a total.
func dealStatements(groups []group, total float64, model transaction) (transactions []transaction) {
	var times []float64
	for _, g := range groups {
		times = append(times, g.times)
	}
	for _, h := range deal(times) {
		model.weight, model.statements = h.share*total, nil
		for i, g := range groups {
			model.statements = append(model.statements, slices.Repeat(g.statements, int(h.counts[i]))...)
		}
		transactions = append(transactions, model)
	}
	return transactions
}
