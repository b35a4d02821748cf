package workload

import (
	"slices"
	"testing"
)

func TestNeighbouringGroupsStayWithinAClientsOwn(t *testing.T) {
	for _, c := range []struct {
		name          string
		homes, groups int64
		want          []int64
	}{
		{"no group is its own", 0, 12, []int64{6, 7, 8, 9}},
		{"four districts in its warehouse", 3, 12, []int64{6, 7, 4, 5}},
		{"the warehouses themselves", 3, 3, []int64{1, 2, 0, 1}},
	} {
		client := connection{home: 0.55, homes: c.homes}
		var got []int64
		for n := range int64(len(c.want)) {
			got = append(got, client.neighbour(c.groups, n))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: groups %v, want %v", c.name, got, c.want)
		}
	}
}
