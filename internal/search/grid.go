package search

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/scenarios"
)

// grid says which points are neighbours. The variants and the client counts are axes like the swept keys.
type grid []axis

// axis is one thing that differs between points. Its values are known by their indexes in the scenario.
type axis struct {
	key    string
	stride int // between the points of one value and the next
	// numbers has the values that have an order, from the lowest. Neighbours there are taken to be alike.
	numbers []int
	// words has the others, such as policies or "auto", of which none says anything about another.
	words []int
	// places says how far along the axis each value lies.
	places []int
}

const (
	axisLength = 10_000 // a whole number, so that ties between distances fall alike on every host
	noPlace    = -1     // of a word
)

func newGrid(s *scenarios.Scenario) grid {
	clients := newAxis("clients", 1, len(s.Clients), func(value int) (float64, bool) { return float64(s.Clients[value]), true })
	variants := newAxis("variant", clients.size(), len(s.Variants), func(int) (float64, bool) { return 0, false })
	g, stride := grid{clients, variants}, clients.size()*variants.size()
	for _, swept := range slices.Backward(s.Sweep) {
		g = append(g, newAxis(swept.Key, stride, len(swept.Values), func(value int) (float64, bool) {
			amount, _, _, takesNumber := keys.Numeric(s.Points[value*stride].Point, swept.Key)
			word, _ := swept.Values[value].(string)
			return amount, takesNumber && (word == "" || word != keys.Setup.Find(swept.Key).ZeroWord())
		}))
		stride *= len(swept.Values)
	}
	return slices.DeleteFunc(g, func(a axis) bool { return a.size() == 1 })
}

func newAxis(key string, stride, size int, amountOf func(value int) (amount float64, isNumber bool)) axis {
	a := axis{key: key, stride: stride, places: slices.Repeat([]int{noPlace}, size)}
	amounts := make([]float64, size)
	for value := range size {
		if amount, isNumber := amountOf(value); isNumber {
			a.numbers, amounts[value] = append(a.numbers, value), amount
		} else {
			a.words = append(a.words, value)
		}
	}
	slices.SortStableFunc(a.numbers, func(i, j int) int { return cmp.Compare(amounts[i], amounts[j]) })
	for rank, value := range a.numbers {
		a.places[value] = rank * axisLength / max(len(a.numbers)-1, 1)
	}
	return a
}

func (a axis) size() int { return len(a.places) }

func (a axis) valueAt(point int) int { return point / a.stride % a.size() }

// line returns the points that have each of some values on this axis, and are otherwise the same as point.
func (a axis) line(point int, values []int) []int {
	line := make([]int, len(values))
	for i, value := range values {
		line[i] = point + (value-a.valueAt(point))*a.stride
	}
	return line
}

// sides returns the points with lower and with higher numbers than point, each from the nearest.
// A point that has a word on this axis has all the numbers above it.
func (a axis) sides(point int) (lower, higher []int) {
	line := a.line(point, a.numbers)
	own := slices.Index(line, point)
	lower, higher = line[:max(own, 0)], line[own+1:]
	slices.Reverse(lower)
	return lower, higher
}
