package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/bufsim/bufsim/internal/results"
)

// latest returns a point's full run, or else its short one, or else nil.
func (s *Search) latest(point int) *results.Point { return cmp.Or(s.full[point], s.short[point]) }

func hasThroughput(p *results.Point) bool { return p != nil && !p.Failed() && p.Throughput > 0 }

func (s *Search) hasFigure(point int) bool { return hasThroughput(s.latest(point)) }

// isUnconfirmed reports whether a point's figure is from a short run.
func (s *Search) isUnconfirmed(point int) bool { return s.full[point] == nil && s.hasFigure(point) }

// expected returns the throughput that a point's full run has given, or is likely to. It is 0 if there is no figure.
func (s *Search) expected(point int) float64 {
	switch {
	case s.isUnconfirmed(point):
		return float64(s.short[point].Throughput * s.correction)
	case s.hasFigure(point):
		return s.full[point].Throughput
	}
	return 0
}

// atMost returns the most that an unconfirmed point's full run can be expected to give.
func (s *Search) atMost(point int) float64 {
	short := s.short[point]
	most := short.CI95[1]
	if n := len(short.States); n > 0 {
		most = short.States[n-1].Throughput // the slower state may end, given time
	}
	return float64(most * s.correction)
}

func (g Goal) maxP99MS() float64 { return float64(g.MaxP99) / float64(time.Millisecond) }

// excess returns a point's p99 as a multiple of the bound, or 0 if there is no bound. The point must have a figure.
func (s *Search) excess(point int) float64 {
	if s.goal.MaxP99 == 0 {
		return 0
	}
	return s.latest(point).LatencyMS.P99 / s.goal.maxP99MS()
}

func (s *Search) meetsBound(point int) bool { return s.hasFigure(point) && s.excess(point) <= 1 }

// mayMeetBound gives an unconfirmed point the benefit of the doubt, as its p99 rests on a few transactions.
func (s *Search) mayMeetBound(point int) bool {
	const doubt = 1.2
	return s.isUnconfirmed(point) && s.excess(point) <= doubt
}

// score ranks points; more is better, and 0 is out of the running.
type score func(point int) float64

// merit is the score that the search is for.
func (s *Search) merit(point int) float64 {
	if !s.meetsBound(point) {
		return 0
	}
	return s.expected(point)
}

// promise also counts points over the bound, at a discount. Their neighbours with fewer clients, say, may meet it.
func (s *Search) promise(point int) float64 {
	if !s.hasFigure(point) {
		return 0
	}
	return s.expected(point) / max(s.excess(point), 1)
}

// closeness ranks points by their p99 alone, if there is a bound.
func (s *Search) closeness(point int) float64 {
	if !s.hasFigure(point) || s.excess(point) == 0 {
		return 0
	}
	return 1 / s.excess(point)
}

// ranked returns those of some points that are in the running, from the best. Equals keep their order.
func ranked(points []int, by score) []int {
	points = slices.DeleteFunc(slices.Clone(points), func(point int) bool { return by(point) == 0 })
	slices.SortStableFunc(points, func(a, b int) int { return cmp.Compare(by(b), by(a)) })
	return points
}

// confirmed returns the points that have had a full run.
func (s *Search) confirmed() []int {
	return s.those(func(point int) bool { return s.full[point] != nil })
}

// highest returns the best score among some points, or 0.
func highest(points []int, by score) (most float64) {
	for _, point := range points {
		most = max(most, by(point))
	}
	return most
}

func first(n int, points []int) []int { return points[:min(max(n, 0), len(points))] }
