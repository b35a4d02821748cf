package search

import (
	"math"
	"slices"
)

// spread returns the first round: the corner with the highest numbers, and then each time the point that is furthest
// from all those before it. That takes corners first, which is where lifting several bottlenecks at once shows.
func (s *Search) spread() (chosen []int) {
	// nearest has each point's distance from those chosen. It stays 0 for an impossible one.
	nearest, next := make([]int, len(s.scenario.Points)), 0
	for point := range nearest {
		if s.isPossible(point) {
			nearest[point] = math.MaxInt
			if !s.isPossible(next) || s.grid.height(point) > s.grid.height(next) {
				next = point
			}
		}
	}
	for nearest[next] > 0 && len(chosen) < s.scale() {
		chosen = append(chosen, next)
		for point := range nearest {
			nearest[point] = min(nearest[point], s.grid.squaredDistance(point, next))
		}
		next = slices.Index(nearest, slices.Max(nearest))
	}
	return chosen
}

// scale is the root of the number of points, rounded down. The search's effort grows with it.
func (s *Search) scale() int { return int(math.Sqrt(float64(len(s.scenario.Points)))) }

func (g grid) height(point int) (sum int) {
	for _, a := range g {
		sum += max(a.places[a.valueAt(point)], 0)
	}
	return sum
}

// squaredDistance puts a word half an axis away from every other value.
func (g grid) squaredDistance(p, q int) (sum int) {
	for _, a := range g {
		from, to := a.places[a.valueAt(p)], a.places[a.valueAt(q)]
		gap := to - from
		if a.valueAt(p) != a.valueAt(q) && min(from, to) == noPlace {
			gap = axisLength / 2
		}
		sum += gap * gap
	}
	return sum
}
