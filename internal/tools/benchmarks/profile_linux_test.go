package benchmarks

import (
	"testing"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

// BenchmarkProfile is the work from which cmd/bufsim/default.pgo is made: reads and writes, under old and new locks.
func BenchmarkProfile(b *testing.B) {
	for name, clients := range map[string][]int{"designs-x86": nil, "lockless-clock-2014": {128}, "designs-tpcb": {32}} {
		s, err := scenarios.Load(name, scenarios.Overrides{Clients: clients})
		if err != nil {
			b.Fatal(err)
		}
		costOf(b, func(r experiment.Runner) error {
			_, err := r.RunAll(b.Context(), s)
			return err
		})
	}
}
