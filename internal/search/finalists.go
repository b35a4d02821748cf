package search

import (
	"slices"

	"github.com/bufsim/bufsim/internal/results"
)

// finalists returns the points that have earned a full run.
func (s *Search) finalists() []int {
	confirmed := s.confirmed()
	best := highest(confirmed, s.merit)

	// A point that is ahead gets its run however many have had one, since short runs can miss a collapse.
	if ahead := s.those(func(point int) bool { return s.isUnconfirmed(point) && s.merit(point) > slight*best }); len(ahead) > 0 {
		return []int{s.favourite(ranked(ahead, s.merit))}
	}
	const clearly = 1.03
	mayWin := func(point int) bool { return s.mayMeetBound(point) && s.atMost(point) > clearly*best }
	// So does one with two states, of which a short run cannot tell the shares.
	if twoStates := s.those(func(point int) bool { return mayWin(point) && s.short[point].States != nil }); len(twoStates) > 0 {
		return twoStates
	}
	// Those that only noise could put ahead share a few runs.
	hope := func(point int) float64 { return s.expected(point) + s.atMost(point) }
	if chosen := first(s.scale()/2+1-len(confirmed), ranked(s.those(mayWin), hope)); len(chosen) > 0 || best > 0 {
		return chosen
	}
	// Nothing meets the bound, and the answer is the point that comes closest.
	return slices.DeleteFunc(first(1, ranked(s.seen, s.closeness)), func(point int) bool { return !s.isUnconfirmed(point) })
}

// favourite takes ranked points. Among those that all but equal the first it returns
// the one with the smallest pool, whose one run may then give both the best and the cheapest.
func (s *Search) favourite(points []int) int {
	const allButEqual = 0.995
	favourite := points[0]
	for _, point := range points {
		gap := results.Compare(s.short[points[0]], s.short[point])
		if gap != nil && gap.Ratio >= allButEqual && !gap.Resolved() && s.pool(point) < s.pool(favourite) {
			favourite = point
		}
	}
	return favourite
}
