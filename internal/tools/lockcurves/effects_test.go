package lockcurves

import (
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/sim"
)

// These tests check the shapes that the real curves have, not their figures.

func preset(t *testing.T, name string) *settings.Machine {
	t.Helper()
	return &bundled.Point(t, 1, "machine.preset="+name).Machine
}

func nanoseconds(t *testing.T, machine *settings.Machine, benchmark string, threads int) float64 {
	t.Helper()
	ns, err := Simulate(machine, Trial{Benchmark: benchmark, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	return ns
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if inside := got >= low && got <= high; !inside {
		t.Errorf("%s is %.2f, want %g to %g", what, got, low, high)
	}
}

func TestASaturatedLineServesFasterThanATransfer(t *testing.T) {
	m := preset(t, "skylake-224")
	transfer := float64(m.TransferRemote / sim.Nanosecond)
	for _, threads := range []int{8, 64, 256} {
		between(t, "increments in the time of one transfer", transfer/nanoseconds(t, m, "fetch-add", threads), 4, 15)
	}
}

func TestFetchAddStaysFlatButReservationLoopsDoNot(t *testing.T) {
	growth := func(name string) float64 {
		m := preset(t, name)
		return nanoseconds(t, m, "fetch-add", 64) / nanoseconds(t, m, "fetch-add", 2)
	}
	between(t, "the slowdown from 2 to 64 threads on x86", growth("skylake-224"), 0.5, 1.5)
	between(t, "the slowdown from 2 to 64 threads on POWER", growth("power5-64"), 3, 10)
}

func TestACompareAndSwapLoopIsSeveralTimesSlowerThanFetchAdd(t *testing.T) {
	for _, name := range []string{"skylake-4", "graviton2-16"} {
		m := preset(t, name)
		between(t, name+": the ratio", nanoseconds(t, m, "cas-loop", 4)/nanoseconds(t, m, "fetch-add", 4), 2, 5)
	}
}

func TestSpinlockHandOffGrowsLinearlyWithWaiters(t *testing.T) {
	m := preset(t, "graviton2-16")
	for _, benchmark := range []string{"spinlock", "ticket-lock"} {
		few, some, many := nanoseconds(t, m, benchmark, 4), nanoseconds(t, m, benchmark, 10), nanoseconds(t, m, benchmark, 16)
		between(t, benchmark+": the slowdown from 4 to 16 threads", many/few, 2, 8)
		between(t, benchmark+": the later slope over the earlier", (many-some)/(some-few), 0.7, 1.4)
	}
}

func TestOneThreadTooManyRuinsOnlyAFairLock(t *testing.T) {
	m := preset(t, "skylake-4")
	slowdown := func(benchmark string) float64 {
		return nanoseconds(t, m, benchmark, m.Threads()+1) / nanoseconds(t, m, benchmark, m.Threads())
	}
	between(t, "the unfair lock's slowdown", slowdown("spinlock"), 0.5, 2)
	if fair := slowdown("ticket-lock"); fair < 100 {
		t.Errorf("the fair lock slows down only %.1f times", fair)
	}
}

// This predicts nothing. It fails when the model has changed so much that the constants need fitting again.
func TestTheFitIsUpToDate(t *testing.T) {
	points, err := Measured()
	if err != nil || len(points) == 0 {
		t.Fatalf("%d points: %v", len(points), err)
	}
	for _, p := range points {
		if !p.Fitted || p.Hold > 0 { // the package comment reports the miss with a hold
			continue
		}
		if ns, err := Simulate(preset(t, p.Machine), p.Trial); err != nil || p.Misses(ns) {
			t.Errorf("%+v is simulated as %.1f ns (%v)", p, ns, err)
		}
	}
}
