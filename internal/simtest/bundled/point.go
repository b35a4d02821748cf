// Package bundled gives tests the settings of the bundled machines, disks and releases.
package bundled

import (
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// Point returns the defaults with some changes, each written as for --set.
func Point(t testing.TB, clients int, changes ...string) settings.Point {
	t.Helper()
	s, err := scenarios.Parse("test.toml", []byte("clients = 1"), scenarios.Overrides{Set: changes, Clients: []int{clients}})
	if err != nil {
		t.Fatal(err)
	}
	return s.Points[0].Point
}
