package scenario

import (
	"fmt"
	"testing"

	"github.com/bufsim/bufsim/internal/scenario/plan"
)

func TestTopologyFollowsTheKeysThatAreSet(t *testing.T) {
	for set, want := range map[string]string{ // from 2 sockets, 4 nodes, 24 cores, 6 for each cache
		"sockets = 4":            "4 8 48 6",
		"sockets = 1":            "1 2 12 6",
		"cores = 48":             "2 4 48 12",
		"cores = 6":              "2 2 6 3",
		"cores = 1":              "1 1 1 1",
		"sockets = 4\ncores = 8": "4 8 8 1",
		"numa_nodes = 2":         "2 2 24 12",
		"cores_per_l3 = 12":      "2 2 24 12",
		"cores_per_l3 = 3":       "2 4 24 3",
		"threads_per_core = 1":   "2 4 24 6",
	} {
		m := setupOf(t, "[machine]\npreset = 'power8-24'\n"+set).Machine
		wantEqual(t, set, fmt.Sprint(m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3), want)
	}
}

func TestAnyCountOfCoresOrSocketsGivesASoundMachine(t *testing.T) {
	for _, machine := range bundled.Names("machines") {
		for key, most := range map[string]int{"machine.cores": 200, "machine.sockets": 4, "machine.threads_per_core": 4} {
			s := parse(t, fmt.Sprintf("clients = 1\nmachine.preset = %q\nsweep.%s = [%s]", machine, key, repeat("%d,", most)), plan.Overrides{})
			wantEqual(t, machine+": points", len(s.Points), most)
		}
	}
}
