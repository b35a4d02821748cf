package simulation

import (
	"fmt"
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
)

func largePool(changes ...string) []string {
	return append([]string{"postgres.shared_buffers=1536MB", "workload.scale=200", "run.repeats=1"}, changes...)
}

// lap is what happens in one pass of the clock's hand.
type lap struct {
	missRatio float64
	// ticks is for each victim, in the pool's first half and in its second.
	ticks     [2]float64
	residents []int64
}

// lapAfterWarmUp runs on to the start of a pass and for some more, and then measures two, since passes alternate.
func lapAfterWarmUp(t *testing.T, more int64, changes []string) (l lap) {
	w := newWorld(t.Context(), warmPoint(bundled.Point(t, 1, changes...)), 1, Observer{})
	err := w.guard(func() {
		w.warmUp()
		strategy, half := w.Server.Buffers.Strategy, int64(w.Server.Buffers.Pool.Size())/2
		runTo := func(halves int64) int64 {
			before := strategy.Allocations
			w.runUntimedWhile(w.warmUpBudget(), func() bool { return strategy.Ticks() < halves*half })
			return strategy.Allocations - before
		}
		start := 2 * ((strategy.Ticks()+half)/(2*half) + 1 + more)
		runTo(start)
		accesses, victims := w.accesses(), [2]float64{}
		for n := range int64(4) {
			victims[n%2] += float64(runTo(start + n + 1))
		}
		l = lap{(victims[0] + victims[1]) / float64(w.accesses()-accesses), [2]float64{float64(2*half) / victims[0], float64(2*half) / victims[1]}, w.Server.Buffers.Residents()}
	})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestAnEnlargedPoolIsLikeOneThatHasRunForLong(t *testing.T) {
	for name, changes := range map[string][]string{
		"with a freelist": {"postgres.release=9.4"},
		"without one":     {"postgres.freelist=none", "workload.scale=1000"},
		"several tables": {
			`workload.table=[{name="a", rows=9000000, indexes=2, unvacuumed=0.5}, {name="b", rows=12000000, keys_per_leaf=50}, {name="few", rows=10}]`,
			`workload.transaction=[{statements=[{select="a", index=2, index_only=true}, {select="b", range=70}, {select="few", joined=true}]}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changes = largePool(changes...)
			if times := enlargement(warmPoint(bundled.Point(t, 1, changes...))); times != 3 {
				t.Fatalf("the pool is %d times its model, want 3", times)
			}
			enlarged, long := lapAfterWarmUp(t, 0, changes), lapAfterWarmUp(t, 2, append(changes, "run.shortcuts=false"))
			simtest.Near(t, "the miss ratio", enlarged.missRatio, long.missRatio, 0.01)
			for half := range long.ticks {
				simtest.Near(t, fmt.Sprint("the ticks for a victim in half ", half+1), enlarged.ticks[half], long.ticks[half], 0.03)
			}
			if moved := shifted(enlarged.residents, long.residents); moved > int64(3*modelPool)/100 {
				t.Errorf("the relations have %v buffers, and %v after a long run", enlarged.residents, long.residents)
			}
		})
	}
}

// A pool that was filled in one go has its victims in waves, so that they cost more in every other pass.
func TestAnEnlargedPoolHasNoWaveOfVictims(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Context(), warmPoint(bundled.Point(t, 1, largePool("workload.scale=1000")...)), 1, Observer{})
	var victims [3]float64
	if err := w.guard(func() {
		w.warmUp()
		for i := range victims {
			before := w.Server.Buffers.Strategy.Allocations
			w.finishPass()
			victims[i] = float64(w.Server.Buffers.Strategy.Allocations - before)
		}
	}); err != nil {
		t.Fatal(err)
	}
	simtest.Near(t, "a pass's victims", victims[2], victims[1], 0.02)
}

func TestAPoolIsNotEnlargedWhereItMattersWhichPagesItHolds(t *testing.T) {
	for _, change := range []string{
		"run.shortcuts=false", "postgres.shared_buffers=1GB", "workload.keys=zipfian(1.1)", "workload.preset=simple-update", "postgres.policy=lru",
		"postgres.clock_sweep_partitions=4", `workload.table=[{name="pgbench_accounts", rows=20000000, partitions=4}]`,
		`workload.table=[{name="pgbench_accounts", rows=20000000, index=[{order="random", stripes=1000000}]}]`,
		`workload.transaction=[{statements=[{select="pgbench_accounts", distinct=1000000}]}]`,
		`workload.transaction=[{statements=[{select="pgbench_accounts", range=10000000}]}]`,
	} {
		if times := enlargement(warmPoint(bundled.Point(t, 1, largePool(change)...))); times != 0 {
			t.Errorf("with %s, the pool is made from a model %d times smaller", change, times)
		}
	}
}

// A search's short runs would otherwise turn each large pool over, and take longer than its full ones.
func TestAPointThatKeepsItsLengthSharesTheEnlargedPool(t *testing.T) {
	t.Parallel()
	p, simulator := bundled.Point(t, 1, largePool()...), new(Simulator)
	short, err := simulator.Observe(t.Context(), p, Observer{})
	p.KeepsLength = true
	whole, wholeErr := simulator.Observe(t.Context(), p, Observer{})
	if err != nil || wholeErr != nil {
		t.Fatal(err, wholeErr)
	}
	if len(simulator.warm) != 1 || short.Transactions >= p.Run.MinTransactions || whole.Transactions < p.Run.MinTransactions {
		t.Errorf("%d warm states served runs of %d and %d transactions", len(simulator.warm), short.Transactions, whole.Transactions)
	}
}
