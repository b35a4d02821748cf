package search

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
)

const poolKey = "postgres.shared_buffers"

func (s *Search) pool(point int) settings.Pages {
	return s.scenario.Points[point].Postgres.SharedBuffers
}

// goodEnough returns the least throughput that is as good as the best's. Once there are full runs, they alone say what is best.
func (s *Search) goodEnough() float64 {
	return float64((1 - s.goal.Within) * cmp.Or(highest(s.confirmed(), s.merit), highest(s.seen, s.merit)))
}

// cheapestOf returns the point with the smallest pool that is good enough, and the best of several such, or nowhere.
func (s *Search) cheapestOf(points []int) int {
	cheapest, enough := nowhere, s.goodEnough()
	for _, point := range ranked(points, s.merit) {
		if s.merit(point) >= enough && (cheapest == nowhere || s.pool(point) < s.pool(cheapest)) {
			cheapest = point
		}
	}
	return cheapest
}

// smallerPools bisects between the cheapest point so far and the next smaller pool that has been tried.
func (s *Search) smallerPools() []int {
	cheapest, along := s.cheapestOf(s.seen), slices.IndexFunc(s.grid, func(a axis) bool { return a.key == poolKey })
	if cheapest == nowhere || along < 0 {
		return nil
	}
	smaller, _ := s.grid[along].sides(cheapest)
	switch gap, end := s.gap(smaller); {
	case len(gap) == 0:
		return nil
	case end == nowhere: // the smallest is quick to warm up, and may do as well as any by leaving memory to the OS cache
		return gap[len(gap)-1:]
	default:
		return []int{gap[len(gap)/2]}
	}
}

// bestAtSmallerPool returns the best point at the next pool below the cheapest's, if other settings might make up for its loss.
func (s *Search) bestAtSmallerPool() []int {
	const mostToMakeUp = 1.1
	best := first(1, ranked(s.atNextPoolBelow(s.cheapestOf(s.seen)), s.promise))
	return slices.DeleteFunc(best, func(point int) bool { return mostToMakeUp*s.promise(point) < s.goodEnough() })
}

// atNextPoolBelow returns the points seen with the largest pool that is smaller than that of a point, which may be nowhere.
func (s *Search) atNextPoolBelow(above int) []int {
	var next settings.Pages
	for _, point := range s.seen {
		if above != nowhere && s.pool(point) < s.pool(above) {
			next = max(next, s.pool(point))
		}
	}
	return s.those(func(point int) bool { return s.pool(point) == next })
}

// cheapFinalist returns a point that may be cheaper than the cheapest that has had a full run.
func (s *Search) cheapFinalist() []int {
	const triesAtAPool = 2
	cheapest := s.cheapestOf(s.confirmed())
	if cheapest == nowhere {
		return nil
	}
	if likely := s.cheapestOf(s.seen); s.pool(likely) < s.pool(cheapest) {
		return []int{likely}
	}
	// No smaller pool is expected to do, but the next one down may have been unlucky.
	below, enough := s.atNextPoolBelow(cheapest), s.goodEnough()
	if count(below, func(point int) bool { return s.full[point] != nil }) >= triesAtAPool {
		return nil
	}
	unlucky := slices.DeleteFunc(below, func(point int) bool { return !s.mayMeetBound(point) || s.atMost(point) < enough })
	return first(1, ranked(unlucky, s.expected))
}
