// Package seeded makes a package's property-based tests repeat exactly.
package seeded

import (
	"flag"
	"strconv"
	"testing"
)

// Main, called by TestMain, fixes rapid's seed and runs so many checks of each
// property. To explore, pass -rapid.seed=0 -rapid.checks=10000.
func Main(m *testing.M, checks int) {
	for _, setting := range [][2]string{{"rapid.seed", "1"}, {"rapid.checks", strconv.Itoa(checks)}, {"rapid.nofailfile", "true"}} {
		if err := flag.Set(setting[0], setting[1]); err != nil {
			panic(err)
		}
	}
	m.Run()
}
