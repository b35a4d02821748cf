package experiment

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// workOrder keeps together the points that differ only in clients, because
// they share a warm state, and starts the longest of them first, so that the
// short ones fill the gaps at the end. The first point of each such group goes
// headStart groups early, so that other jobs need not wait for its warm-up.
func workOrder(r *results.Results, headStart int) []int {
	order, turn := make([]int, len(r.Points)), make([]int, len(r.Points))
	for i := 1; i < len(order); i++ {
		p, previous := &r.Points[i], &r.Points[i-1]
		order[i], turn[i] = i, turn[i-1]
		if p.Variant != previous.Variant || !slices.Equal(r.Settings(p), r.Settings(previous)) {
			turn[i]++
		}
	}
	byTurn := func(a, b int) int { return cmp.Or(turn[a]-turn[b], r.Points[b].Clients-r.Points[a].Clients) }
	slices.SortStableFunc(order, byTurn)
	group := -1
	for _, i := range order {
		if turn[i] != group {
			group = turn[i]
			turn[i] -= headStart
		}
	}
	slices.SortStableFunc(order, byTurn)
	return order
}

// headStart returns one group for each further job, as far as the simulator would keep their warm states meanwhile.
func (r Runner) headStart(s *scenarios.Scenario) int {
	const room = 800 * settings.MB
	groups := r.Jobs - 1
	for i := 0; i < len(s.Points) && groups > 0; i++ {
		groups = min(groups, int(room/r.Model.Memory(s.Points[i].Point)))
	}
	return max(groups, 0)
}
