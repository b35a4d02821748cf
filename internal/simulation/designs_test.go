package simulation

import (
	"slices"
	"testing"
)

// small is select-only on data five times the pool, measured briefly.
func small(settings ...string) []string {
	return slices.Concat([]string{
		"workload.scale=10", "postgres.shared_buffers=30MB", "run.repeats=1", "run.min_transactions=6000", "run.precision=0.5",
	}, settings)
}

func TestOneLockCostsLittleAloneAndLimitsMany(t *testing.T) {
	t.Parallel()
	global := small("postgres.buffer_mapping=global-lock")
	if alone := measure(t, 1, global...).Throughput / measure(t, 1, small()...).Throughput; !(alone > 0.95 && alone < 1.05) {
		t.Errorf("at one client the global lock gives %.2f of the partitioned throughput", alone)
	}
	many := measure(t, 32, global...)
	if share := many.Throughput / measure(t, 32, small()...).Throughput; !(share < 0.5) || many.LimitedBy != "LWLock:BufMgrLock" {
		t.Errorf("at 32 clients it gives %.2f, limited by %s", share, many.LimitedBy)
	}
}

func TestOnlyAFedFreelistSuppliesVictims(t *testing.T) {
	t.Parallel()
	for freelist, want := range map[string][2]float64{"unused": {0, 0}, "bgwriter": {0.05, 1}, "reclaimer": {0.9, 1}} {
		f := measure(t, 2, small("postgres.release=9.6", "postgres.shared_buffers=100MB", "postgres.freelist="+freelist)...)
		if !(f.FreelistShare >= want[0] && f.FreelistShare <= want[1]) {
			t.Errorf("freelist %q supplies %.2f of the victims, want %v", freelist, f.FreelistShare, want)
		}
	}
}

// Each page is loaded with a usage count of 1, so the hand must pass it twice, however briefly one looks.
func TestAWarmPoolHasNoWaveOfEmptyCounts(t *testing.T) {
	t.Parallel()
	f := measure(t, 1, small("workload.scale=1000", "postgres.shared_buffers=512MB", "run.min_transactions=2000")...)
	if ticks := f.PerTxn["clock_ticks"] / f.PerTxn["buffer_allocs"]; !(ticks > 1.9 && ticks < 2.4) {
		t.Errorf("a victim takes %.2f ticks, want a little over 2", ticks)
	}
}

func TestRepeatsAgreeWhenTheDiskIsTheLimit(t *testing.T) {
	t.Parallel()
	f := measure(t, 32, small("workload.scale=30", "machine.ram=1GB", "machine.reserved_ram=460MB", "machine.disk=hdd-2", "run.repeats=3", "run.min_transactions=60000")...)
	if !(slices.Max(f.Repeats) < 1.2*slices.Min(f.Repeats)) || f.LimitedBy != "IO:DataFileRead" {
		t.Errorf("the repeats give %.0f, limited by %s", f.Repeats, f.LimitedBy)
	}
}

func TestRelationListsCostNothingWhenTheDataFits(t *testing.T) {
	t.Parallel()
	change := func(pool string) float64 {
		with := measure(t, 8, small("postgres.shared_buffers="+pool, "postgres.relation_lists=true")...)
		return with.Throughput / measure(t, 8, small("postgres.shared_buffers="+pool)...).Throughput
	}
	if fits, evicts := change("256MB"), change("30MB"); fits != 1 || !(evicts < 1) {
		t.Errorf("the lists give %v of the throughput when the data fits, and %v when not", fits, evicts)
	}
}

// Amit Kapila found 9.5 up to about twice as fast as 9.4 at high client counts on this machine.
func TestGuardedLWLocksCollapseWhereAtomicOnesDoNot(t *testing.T) {
	t.Parallel()
	at := func(release string, clients int) float64 {
		return measure(t, clients, small("machine.preset=power8-24", "postgres.shared_buffers=256MB", "postgres.release="+release)...).Throughput
	}
	few, many, atomic := at("9.4", 32), at("9.4", 128), at("9.5", 128)
	if !(many < few && atomic > 1.5*many) {
		t.Errorf("9.4 gives %.0f at 32 clients and %.0f at 128, where 9.5 gives %.0f", few, many, atomic)
	}
}
