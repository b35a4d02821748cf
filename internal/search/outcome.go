package search

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
)

// outcome sums up a search that is over.
func (s *Search) outcome() (*results.Search, error) {
	frame, err := experiment.Describe(s.scenario, nil)
	if err != nil {
		return nil, err
	}
	found := results.NewSearch(frame)
	found.Within, found.MaxP99MS = s.goal.Within, s.goal.maxP99MS()
	for point, p := range s.scenario.Points {
		if !s.isPossible(point) {
			found.Counts.Impossible++
		}
		found.PoolsDiffer = found.PoolsDiffer || p.Postgres.SharedBuffers != s.pool(0)
	}
	confirmed := s.confirmed()
	found.Counts.Points, found.Counts.Simulated, found.Counts.InFull = len(s.scenario.Points), len(s.seen), len(confirmed)

	best, cheapest := nowhere, s.cheapestOf(confirmed)
	if winners := ranked(confirmed, s.merit); len(winners) > 0 {
		best = winners[0]
	}
	tried := map[int]*results.Tried{}
	for _, point := range s.seen {
		tried[point] = s.describe(point, best, cheapest)
		found.Points = append(found.Points, tried[point])
	}
	found.Best, found.Cheapest = tried[best], tried[cheapest]
	if closest := ranked(confirmed, s.closeness); best == nowhere && len(closest) > 0 {
		found.Closest = tried[closest[0]]
	}
	slices.SortStableFunc(found.Points, byStanding)
	for _, p := range found.Points {
		if p.Standing == results.Cheapest || p.Standing == results.Tied {
			found.Tied = append(found.Tied, p)
		}
	}
	return found, nil
}

func (s *Search) describe(point, best, cheapest int) *results.Tried {
	t := &results.Tried{Point: *s.latest(point), Run: results.FullRun}
	t.Change = nil // it is against whatever else was in the same round
	if s.full[point] == nil {
		t.Run = results.ShortRun
	}
	if best != nowhere {
		t.AgainstBest = results.Compare(s.full[best], s.latest(point))
	}
	switch {
	case t.Failed():
		t.Standing = results.Failed
	case point == best:
		t.Standing = results.Best
	case point == cheapest:
		t.Standing = results.Cheapest
	case s.hasFigure(point) && !s.meetsBound(point):
		t.Standing = results.OverBound
	case t.AgainstBest != nil && (t.Throughput >= s.goodEnough() || !t.AgainstBest.Resolved()):
		t.Standing = results.Tied
	default:
		t.Standing = results.Slower
	}
	return t
}

// byStanding puts the better standing first, and within one the higher throughput.
func byStanding(a, b *results.Tried) int {
	order := []results.Standing{results.Best, results.Cheapest, results.Tied, results.Slower, results.OverBound, results.Failed}
	if a.Standing != b.Standing || a.Failed() {
		return slices.Index(order, a.Standing) - slices.Index(order, b.Standing)
	}
	return cmp.Compare(b.Throughput, a.Throughput)
}
