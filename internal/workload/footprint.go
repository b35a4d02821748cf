package workload

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

var (
	clientFootprint  = basis.Estimated(4*settings.KB, "a client's private memory in each statement")
	backendFootprint = basis.Estimated(8*settings.KB, "a backend's private memory in each statement, beside that for its tables")
	tableFootprint   = basis.Estimated(20*settings.KB, "for each table: the plan, the executor's state and the cached catalog entries")
	plannerFootprint = basis.Estimated(20*settings.KB, "the planner's memory for each table, with the simple protocol")
)

// footprint returns a backend's private memory and its work, for the mean round trip.
func footprint(scripts []script) (settings.Bytes, sim.Time) {
	var size, work, trips float64
	for _, script := range scripts {
		for _, s := range script.statements {
			each := tableFootprint
			if s.planned {
				each += plannerFootprint
			}
			size += float64(script.weight * float64(each*settings.Bytes(len(s.targets))))
			work += float64(script.weight * float64(s.total()-s.client))
			if !s.inFunction {
				trips += script.weight
			}
		}
	}
	return backendFootprint + settings.Bytes(size/trips), sim.Time(work / trips)
}
