package lockmgr

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

func newManager(t *testing.T, relations int, changes ...string) (*shmem.Shmem, *Manager) {
	config := bundled.Point(t, 2, changes...).Postgres
	s := shmem.New(simtest.NewMachine(t, simtest.Spec(2, 1, 1)), &config, 2)
	var oids []uint32
	for i := range relations {
		oids = append(oids, 16385+uint32(i))
	}
	return s, New(s, oids)
}

func TestWhichLocksOverflowTheFastPath(t *testing.T) {
	for _, c := range []struct {
		set            []string
		locked, stride int
		want           int64
	}{
		{[]string{"postgres.release=9.1"}, 20, 1, 20},
		{[]string{"postgres.release=17"}, 20, 1, 4}, // two modes share a slot
		{[]string{"postgres.release=18"}, 64, 1, 0},
		{[]string{"postgres.release=18"}, 20, 4, 4}, // all in one group
		{[]string{"postgres.release=18", "postgres.max_locks_per_transaction=20"}, 40, 1, 8},
		{[]string{"postgres.release=18", "postgres.fast_path_slots=16"}, 20, 1, 4},
		{[]string{"postgres.release=19"}, 130, 1, 2},
	} {
		s, m := newManager(t, c.locked*c.stride, c.set...)
		simtest.Start(s.Machine, 0, func(task *cpu.Task) {
			for _, mode := range []Mode{AccessShare, RowExclusive} {
				for i := range c.locked {
					m.LockRelation(task, i*c.stride, mode)
				}
			}
		})
		if simtest.Run(t, s.Machine, sim.Second); m.partitions.Exclusive != 2*c.want {
			t.Errorf("%v: %d locks went to the shared table, want two on each of %d relations", c.set, m.partitions.Exclusive, c.want)
		}
	}
}

func TestALockEntryComesFromWhoeverChangedItLast(t *testing.T) {
	held := func(without ...settings.Mechanism) sim.Time {
		s, m := newManager(t, 1, "postgres.release=8.1")
		s.Machine.Spec.Without = without
		for i := range sim.Time(2) {
			simtest.Start(s.Machine, i*sim.Millisecond, func(task *cpu.Task) { m.LockRelation(task, 0, AccessShare) })
		}
		simtest.Run(t, s.Machine, sim.Second)
		return m.partitions.Held
	}
	if extra := held() - held(settings.LockEntryLines); extra != sim.Time(entryTransfers)*100*sim.Nanosecond {
		t.Errorf("the other socket's turn is longer by %v", extra)
	}
}

// These are the OIDs of the six indexes of a star join that overflow the fast path.
func TestOIDsDecideWhichLocksShareAPartition(t *testing.T) {
	for first, want := range map[uint32]int{16456: 3, 16445: 1} { // through 13, and from 14
		_, m := newManager(t, 100)
		var sharing [16]int
		for oid := first; oid < first+6; oid++ {
			sharing[m.partitionOf(holding{hash: m.hashOf(relationTag, int(oid-16385))})]++
		}
		if got := slices.Max(sharing[:]); got != want {
			t.Errorf("from OID %d, %d share a partition, want %d", first, got, want)
		}
	}
}
