package cpu_test

import (
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/sim"
)

func TestOnlyUnpinnedTasksLeaveABusyNode(t *testing.T) {
	for _, pinned := range []bool{false, true} {
		m := simtest.NewMachine(t, simtest.Spec(2, 1, 1))
		for range 2 {
			task := m.NewTask("task")
			if task.PlaceOn(0, 0); pinned {
				task.PinToNode()
			}
			task.Start(0, func() { task.Compute(sim.Second) })
		}
		simtest.Run(t, m, 100*sim.Millisecond)
		if together := m.Tasks()[0].Place.Node == m.Tasks()[1].Place.Node; together != pinned {
			t.Errorf("pinned is %v, and whether the tasks share a node is %v", pinned, together)
		}
	}
}
