package search

import "slices"

// slight is a ratio of two scores that is not worth further runs.
const slight = 1.015

func areLevel(a, b float64) bool { return a <= slight*b && b <= slight*a }

// aroundLeaders returns the next points to try around the best so far. Under a bound on p99 there is a second leader: the
// faster point that misses the bound by least. Another key may bring that within it, and no one step from the best gets there.
func (s *Search) aroundLeaders() []int {
	if highest(s.seen, s.expected) == 0 {
		return s.elsewhere()
	}
	toBeat := slight * highest(s.seen, s.merit)
	nearMiss := func(point int) float64 {
		if s.expected(point) <= toBeat {
			return 0
		}
		return s.closeness(point)
	}
	return slices.Concat(s.aroundLeader(s.merit), s.aroundLeader(nearMiss))
}

// elsewhere returns further points when all so far have failed.
func (s *Search) elsewhere() (points []int) {
	for point := range s.scenario.Points {
		if s.isOpen(point) {
			points = append(points, point)
		}
	}
	return first(s.scale(), points)
}

// aroundLeader takes, of the points that are level with the best, the one with the least left
// to try. On a plateau the search would otherwise wander after each lucky figure.
func (s *Search) aroundLeader(by score) (fewest []int) {
	leaders := ranked(s.seen, by)
	for i, leader := range leaders {
		if !areLevel(by(leader), by(leaders[0])) {
			break
		}
		if next := s.around(leader, s.grid, by); i == 0 || len(next) < len(fewest) {
			fewest = next
		}
	}
	return fewest
}

// aroundRunnersUp spends what is left of an allowance of short runs. That finds
// ridges, along which two keys must change together, and second peaks.
func (s *Search) aroundRunnersUp() []int {
	left := s.allowance() - len(s.seen)
	if left <= 0 {
		return nil
	}
	for _, point := range slices.Concat(s.bestAtSmallerPool(), ranked(s.seen, s.promise)) {
		// Along an axis on which it merely lies on a slope, there is nothing to find.
		axes := slices.DeleteFunc(slices.Clone(s.grid), func(a axis) bool { return s.isOnSlope(point, a) })
		if next := s.around(point, axes, s.promise); len(next) > 0 {
			return first(left, next)
		}
	}
	return nil
}

func (s *Search) isOnSlope(point int, along axis) bool {
	lower, higher := along.sides(point)
	_, below := s.gap(lower)
	_, above := s.gap(higher)
	return below != nowhere && above != nowhere && (s.promise(below) < s.promise(point)) != (s.promise(above) < s.promise(point))
}

// allowance is 8 points of 20, and 28 of 200.
func (s *Search) allowance() int { return 2 * s.scale() }

// around returns the points to try that differ from centre on one of some axes: every word, and a number on either side.
func (s *Search) around(centre int, axes grid, by score) (next []int) {
	for _, a := range axes {
		for _, point := range a.line(centre, a.words) {
			if s.isOpen(point) {
				next = append(next, point)
			}
		}
		isLevel := func(point int) bool { return s.isSeen(point) && areLevel(by(point), by(centre)) }
		// A peak may lie between two equal points, but hardly between two of three.
		isFlat := count(a.line(centre, a.numbers), isLevel) >= 3
		lower, higher := a.sides(centre)
		for _, side := range [][]int{lower, higher} {
			gap, end := s.gap(side)
			if len(gap) > 0 && (end == nowhere || !isFlat || !isLevel(end)) {
				next = append(next, gap[len(gap)/2])
			}
		}
	}
	return next
}

const nowhere = -1

// gap returns the untried points with which a side begins, and the tried point that ends them, or nowhere.
func (s *Search) gap(side []int) (untried []int, end int) {
	for _, point := range side {
		if s.isSeen(point) {
			return untried, point
		}
		if s.isPossible(point) {
			untried = append(untried, point)
		}
	}
	return untried, nowhere
}

func count(points []int, test func(point int) bool) (n int) {
	for _, point := range points {
		if test(point) {
			n++
		}
	}
	return n
}
