package policies_test

import (
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/internal/simulation"
)

// simulate measures select-only on two nodes, with data a little larger than the pool.
func simulate(t *testing.T, s *simulation.Simulator, clients int, changes ...string) results.Figures {
	t.Helper()
	base := []string{
		"machine.preset=skylake-48", noFreelist, "postgres.shared_buffers=1600", "workload.scale=1",
		"run.repeats=1", "run.min_transactions=4000", "run.precision=0.5",
	}
	figures, err := s.Measure(t.Context(), bundled.Point(t, clients, append(base, changes...)...))
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

func TestWarmUpFillsThePartitionsThatTheClientsUse(t *testing.T) {
	s := new(simulation.Simulator) // shared, so that a warm state that is wrongly reused would show
	misses := func(clients int, changes ...string) float64 {
		return simulate(t, s, clients, changes...).PerTxn["buffer_allocs"]
	}
	whole, half := misses(1), misses(1, "postgres.shared_buffers=800")
	simtest.Near(t, "one unbalanced client's misses", misses(1, byNode, unbalanced), half, 0.1)
	simtest.Near(t, "two unbalanced clients' misses", misses(2, byNode, unbalanced), whole, 0.15)
	simtest.Near(t, "one balanced client's misses", misses(1, byNode), whole, 0.15)
}

func TestPlacementDecidesHowFarBuffersAre(t *testing.T) {
	s := new(simulation.Simulator)
	stall := func(clients int, placement string) float64 {
		f := simulate(t, s, clients, "postgres.buffer_placement="+placement, "machine.l3_size=256kB")
		return f.Time["Stall:BufferBlocks"] * f.LatencyMS.Mean
	}
	interleaved := stall(1, "interleaved")
	if local := stall(1, "first-touch"); !(local < 0.95*interleaved) {
		t.Errorf("a lone client waits %v ms for buffers that it touched first, and %v for interleaved ones", local, interleaved)
	}
	simtest.Near(t, "the wait with a client on each node", stall(2, "first-touch"), interleaved, 0.1)
	simtest.Near(t, "the wait with half of the pool on each node", stall(1, "partitioned"), interleaved, 0.1)
}
