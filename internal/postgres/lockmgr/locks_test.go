package lockmgr_test

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

const ms = sim.Millisecond

type server struct {
	*shmem.Shmem
	*lockmgr.Manager
	t *testing.T
}

func newServer(t *testing.T, changes ...string) *server {
	const backends, relations = 4, 200
	config := bundled.Point(t, backends, changes...).Postgres
	s := &server{Shmem: shmem.New(simtest.NewMachine(t, simtest.Spec(1, backends, 1)), &config, backends), t: t}
	var oids []uint32
	for i := range uint32(relations) {
		oids = append(oids, 16385+i)
	}
	s.Manager = lockmgr.New(s.Shmem, oids)
	s.AllowConflicts(s.Shmem, relations)
	return s
}

// run starts backend n's program after n milliseconds, and returns the millisecond in which each ended, or -1.
func (s *server) run(programs ...func(*cpu.Task)) []int {
	ended := slices.Repeat([]int{-1}, len(programs))
	for i, program := range programs {
		simtest.Start(s.Machine, sim.Time(i)*ms, func(task *cpu.Task) {
			program(task)
			task.Sync()
			ended[i] = int(s.Now() / ms)
		})
	}
	simtest.Run(s.t, s.Machine, sim.Minute)
	return ended
}

func (s *server) sleep(task *cpu.Task, length sim.Time) {
	task.Sleep(length, s.Machine.Activity("Timeout:PgSleep"))
	task.Sync()
}

func (s *server) waitFor(task *cpu.Task, backend int) bool {
	task.Sync()
	return s.XactLockTableWait(task, s.Machine.Tasks()[backend])
}

// wantVisits checks how often a step takes a partition lock of the shared table.
func (s *server) wantVisits(task *cpu.Task, what string, want int64, step func()) {
	classes := s.Classes()
	partitions := classes[slices.IndexFunc(classes, func(c *lock.Class) bool { return c.Name == "LWLock:LockManager" })]
	task.Sync()
	before := partitions.Exclusive
	step()
	if task.Sync(); partitions.Exclusive-before != want {
		s.t.Errorf("%s, %s: %d visits to the shared table, want %d", s.Config.Release, what, partitions.Exclusive-before, want)
	}
}

// locking returns a step that locks the relations from first up to, but not including, end.
func (s *server) locking(task *cpu.Task, first, end int) func() {
	return func() {
		for relation := first; relation < end; relation++ {
			s.LockRelation(task, relation, lockmgr.AccessShare)
		}
	}
}

func TestAVirtualXidTakesTheFastPathFrom92AndAnXidNever(t *testing.T) {
	for release, virtual := range map[string]int64{"9.1": 1, "9.2": 0, "18": 0} {
		s := newServer(t, "postgres.release="+release)
		s.run(func(task *cpu.Task) {
			s.wantVisits(task, "a transaction that only reads", 2*virtual, func() { s.LockVirtualXid(task); s.ReleaseAll(task) })
			s.wantVisits(task, "an xid", 2, func() { s.LockXid(task); s.ReleaseAll(task) })
		})
	}
}

func TestEachBackendHasSixteenSlotsWhichAReleaseFrees(t *testing.T) {
	s := newServer(t, "postgres.release=17")
	ended := s.run(func(task *cpu.Task) {
		s.LockVirtualXid(task) // it has a place of its own
		s.wantVisits(task, "16 relations", 0, s.locking(task, 0, 16))
		s.wantVisits(task, "the 17th", 1, s.locking(task, 16, 17))
		s.sleep(task, 10*ms)
		s.UnlockRelation(task, 3, lockmgr.AccessShare)
		s.wantVisits(task, "two more, with one slot freed", 1, s.locking(task, 17, 19))
		s.ReleaseAll(task)
		s.wantVisits(task, "16 in the next transaction", 0, s.locking(task, 20, 36))
	}, func(task *cpu.Task) {
		s.wantVisits(task, "the same 16 in another backend", 0, s.locking(task, 0, 16))
	})
	if !slices.Equal(ended, []int{10, 1}) {
		t.Errorf("the backends ended at %v ms, but weak locks never wait", ended)
	}
}

func TestASlotStaysTakenWhileAnyModeIsHeld(t *testing.T) {
	s := newServer(t, "postgres.release=17")
	s.run(func(task *cpu.Task) {
		s.locking(task, 0, 16)()
		s.LockRelation(task, 0, lockmgr.RowExclusive)
		s.UnlockRelation(task, 0, lockmgr.AccessShare)
		s.wantVisits(task, "the 17th", 1, s.locking(task, 16, 17))
	})
}

func TestALockThatIsHeldAlreadyIsGrantedLocally(t *testing.T) {
	s := newServer(t, "postgres.release=9.1")
	s.run(func(task *cpu.Task) {
		var fresh []bool
		asking := func(mode lockmgr.Mode) func() {
			return func() { fresh = append(fresh, s.LockRelation(task, 0, mode)) }
		}
		s.wantVisits(task, "a first lock", 1, asking(lockmgr.AccessShare))
		s.wantVisits(task, "the same again", 0, asking(lockmgr.AccessShare))
		s.wantVisits(task, "another mode", 1, asking(lockmgr.RowExclusive))
		s.ReleaseAll(task)
		s.wantVisits(task, "the first, after commit", 1, asking(lockmgr.AccessShare))
		if want := []bool{true, false, true, true}; !slices.Equal(fresh, want) {
			t.Errorf("LockRelation reported %v, want %v", fresh, want)
		}
	})
}

func TestCommitVisitsEachPartitionOnce(t *testing.T) {
	for release, partitions := range map[string]int64{"8.1": 1, "9.1": 16} {
		s := newServer(t, "postgres.release="+release)
		s.run(func(task *cpu.Task) {
			s.wantVisits(task, "200 locks", 200, s.locking(task, 0, 200))
			s.wantVisits(task, "their release", partitions, func() { s.ReleaseAll(task) })
			s.wantVisits(task, "a release of nothing", 0, func() { s.ReleaseAll(task) })
		})
	}
}

func TestAllWhoWaitForATransactionWakeWhenItEnds(t *testing.T) {
	s := newServer(t)
	waiter := func(task *cpu.Task) {
		if !s.waitFor(task, 0) {
			t.Error("a wait longer than deadlock_timeout was taken for a deadlock")
		}
	}
	ended := s.run(func(task *cpu.Task) {
		s.LockXid(task)
		s.sleep(task, 5000*ms)
		s.ReleaseAll(task)
		s.LockXid(task) // nobody waits for its next transaction
	}, waiter, waiter, waiter)
	if want := []int{5000, 5000, 5000, 5000}; !slices.Equal(ended, want) {
		t.Errorf("the holder and its waiters ended at %v ms, want %v", ended, want)
	}
}

func TestNobodyWaitsForATransactionThatHasEnded(t *testing.T) {
	s := newServer(t)
	ended := s.run(func(task *cpu.Task) { s.LockXid(task); s.ReleaseAll(task) }, func(task *cpu.Task) { s.waitFor(task, 0) })
	if ended[1] != 1 {
		t.Errorf("a wait from 1 ms ended at %d ms", ended[1])
	}
}

func TestACycleOfThreeAbortsOneAndAChainNone(t *testing.T) {
	for lastWaitsFor, want := range map[int]int64{0: 1, 3: 0} { // backend 3 waits for nobody
		s := newServer(t, "postgres.deadlock_timeout=500ms")
		var aborted int64
		waitingFor := func(other int) func(*cpu.Task) {
			return func(task *cpu.Task) {
				s.LockXid(task)
				if s.sleep(task, 10*ms); other >= 0 && !s.waitFor(task, other) {
					aborted++
				}
				s.ReleaseAll(task)
			}
		}
		ended := s.run(waitingFor(1), waitingFor(2), waitingFor(lastWaitsFor), waitingFor(-1))
		if counted := s.TakeCounts()["deadlocks"]; aborted != want || counted != want {
			t.Errorf("%d aborted and %d deadlocks were counted, want %d", aborted, counted, want)
		}
		// The waits begin at 10, 11 and 12 ms.
		for _, end := range ended[:3] {
			if earliest := 10 + 500*int(want); end < earliest || end > earliest+3 {
				t.Errorf("with %d deadlocks a backend ended at %d ms, want about %d", want, end, earliest)
			}
		}
	}
}

func TestBackendsExtendARelationOneAtATimeInTheOrderOfAsking(t *testing.T) {
	s := newServer(t)
	var waited [4]bool
	var waiters [4]int
	extending := func(relation int) func(*cpu.Task) {
		return func(task *cpu.Task) {
			waited[task.ID] = s.LockRelationForExtension(task, relation)
			s.sleep(task, 10*ms)
			waiters[task.ID] = s.ExtensionWaiters(relation)
			s.UnlockRelationForExtension(task, relation)
		}
	}
	ended := s.run(extending(0), extending(0), extending(0), extending(1))
	if want := []int{10, 20, 30, 13}; !slices.Equal(ended, want) {
		t.Errorf("the backends ended at %v ms, want %v", ended, want)
	}
	if waited != [4]bool{false, true, true, false} || waiters != [4]int{2, 1, 0, 0} {
		t.Errorf("they waited: %v, and saw %v waiters behind them", waited, waiters)
	}
}
