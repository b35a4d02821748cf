package wal

import (
	"fmt"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// eras has a release for each way of inserting and flushing.
var eras = []string{"8.0", "9.1", "9.2", "9.4", "9.6", "18"}

// diskTurn is a durable write on the bundled disk "hdd".
const diskTurn = 8300 * sim.Microsecond

func newLog(t *testing.T, release string, changes ...string) (*Log, *cpu.Machine) {
	point := bundled.Point(t, 1, append(changes, "postgres.release="+release)...)
	machine := simtest.NewMachine(t, &point.Machine)
	s := shmem.New(machine, &point.Postgres, 1)
	return New(s, storage.New(machine, &s.State, point)), machine
}

func startWriter(l *Log) {
	if writer := l.NewWriter(); writer != nil {
		l.shmem.NewProcess(writer).Start()
	}
}

// rate returns how often a second some backends get through work and then a call.
func rate(t *testing.T, m *cpu.Machine, backends int, work, length sim.Time, call func(*cpu.Task)) float64 {
	calls := 0
	for i := range backends {
		simtest.Start(m, sim.Time(i)*sim.Microsecond, func(task *cpu.Task) {
			for ; ; calls++ {
				task.Compute(work)
				call(task)
			}
		})
	}
	simtest.Run(t, m, length)
	return float64(calls) / length.Seconds()
}

func commitRate(t *testing.T, release string, backends int, changes ...string) float64 {
	l, m := newLog(t, release, append(changes, "machine.wal_disk=hdd", "machine.idle_exit=0ns")...) // a slow waker would lose the lock to the last holder
	return rate(t, m, backends, 100*sim.Microsecond, sim.Second, func(task *cpu.Task) { l.Flush(task, l.Insert(task, 200)) })
}

func TestOneCommitterIsLimitedByTheFlushAndManyShareIt(t *testing.T) {
	for _, release := range eras {
		one, many := commitRate(t, release, 1), commitRate(t, release, 32)
		simtest.Near(t, release+": one committer's rate", one, 1/diskTurn.Seconds(), 0.04)
		if many < 8*one || many > 32*one {
			t.Errorf("%s: 32 committers made %.0f commits a second, and one %.0f", release, many, one)
		}
	}
}

func TestWithoutFsyncTheDiskDoesNotMatter(t *testing.T) {
	simtest.Near(t, "commits a second", commitRate(t, "18", 1, "postgres.fsync=off"), 10_000, 0.05)
}

func TestSeveralInsertLocksLetLargeRecordsBeCopiedAtOnce(t *testing.T) {
	inserts := func(changes ...string) float64 {
		l, m := newLog(t, "18", append(changes, "postgres.wal_buffers=1GB")...)
		return rate(t, m, 8, sim.Microsecond, 5*sim.Millisecond, func(task *cpu.Task) { l.Insert(task, 8000) })
	}
	if one, eight := inserts("postgres.wal_insert=one-lock"), inserts(); eight < 2*one {
		t.Errorf("%.0f records a second with one lock, %.0f with eight", one, eight)
	}
}

func TestTheWriterFlushesAnAsynchronousCommitWithinTwoDelays(t *testing.T) {
	for _, release := range eras[1:] {
		l, m := newLog(t, release, "postgres.synchronous_commit=off")
		startWriter(l)
		var lsn LSN
		simtest.Start(m, sim.Millisecond, func(task *cpu.Task) {
			lsn = l.Insert(task, 200)
			l.CommitAsync(task, lsn)
		})
		simtest.Run(t, m, 150*sim.Millisecond)
		early := l.Flushed(lsn)
		if simtest.Run(t, m, 410*sim.Millisecond); early || !l.StaleFlushed(lsn) {
			t.Errorf("%s: flushed before the delay: %v; after: %v", release, early, l.Flushed(lsn))
		}
	}
}

func TestCommitsWakeTheWriter(t *testing.T) {
	for release, want := range map[string]struct{ least, most LSN }{
		"9.1": {3 << 20, 5 << 20},
		"9.2": {0, 4 * pageSize},
		"9.6": {1 << 20, 1<<20 + 8*pageSize},
		"18":  {1 << 20, 1<<20 + 8*pageSize},
	} {
		l, m := newLog(t, release, "postgres.synchronous_commit=off", "postgres.wal_buffers=16MB")
		startWriter(l)
		lag := LSN(0)
		rate(t, m, 1, 50*sim.Microsecond, 300*sim.Millisecond, func(task *cpu.Task) {
			l.CommitAsync(task, l.Insert(task, 1000))
			lag = max(lag, l.stale.reserved-l.stale.flushed)
		})
		if lag < want.least || lag > want.most {
			t.Errorf("%s: up to %d bytes were unflushed, want %d to %d", release, lag, want.least, want.most)
		}
	}
}

func TestNothingIsFlushedEarlyAndEveryRunEnds(t *testing.T) {
	for seed, release := range append(eras, eras...) {
		l, m := newLog(t, release, "machine.wal_disk=hdd", "postgres.wal_buffers=32kB", fmt.Sprint("machine.cores=", 2+seed/len(eras)*14))
		startWriter(l)
		const backends = 24
		random, ended := sim.Seed(seed).Stream(), 0
		for range backends {
			simtest.Start(m, 0, func(task *cpu.Task) {
				for range 60 {
					task.Compute(random.Exponential(5 * sim.Microsecond))
					task.Sync()
					began := m.Now()
					lsn := l.Insert(task, 30+int(random.Below(3)*random.Below(20_000)))
					if lsn-l.stale.written > l.bufferSize {
						t.Errorf("%s: %d bytes are unwritten", release, lsn-l.stale.written)
					}
					switch random.Below(10) {
					case 0:
						l.BeginCheckpoint(task)
						l.EndCheckpoint(task)
					case 1, 2:
						l.CommitAsync(task, lsn)
					case 3, 4:
						if l.Flush(task, lsn); !l.StaleFlushed(lsn) || m.Now()-began < diskTurn {
							t.Errorf("%s: Flush returned after %v; flushed is %v", release, m.Now()-began, l.Flushed(lsn))
						}
					}
				}
				ended++
			})
		}
		if simtest.Run(t, m, sim.Minute); ended != backends || l.flushed > l.written || l.written > l.reserved {
			t.Errorf("%s: %d of %d backends ended at %+v", release, ended, backends, l.progress)
		}
	}
}

func TestACheckpointMovesTheRedoPointerToTheEndOfTheLog(t *testing.T) {
	l, m := newLog(t, "18")
	task := m.NewTask("untimed")
	end := l.Insert(task, 100)
	l.BeginCheckpoint(task)
	if l.Insert(task, 100); l.Redo() != end {
		t.Errorf("the redo pointer is %d, want %d", l.Redo(), end)
	}
}

func TestAnUntimedWarmUpCarriesOver(t *testing.T) {
	warm, m := newLog(t, "18")
	task := m.NewTask("untimed")
	first := warm.Insert(task, 100)
	warm.Flush(task, first)
	second := warm.Insert(task, 50)
	if counts := warm.shmem.TakeCounts(); counts["wal_records"] != 2 || counts["wal_bytes"] != 150 || m.Steps() != 0 {
		t.Errorf("counted %v in %d steps", counts, m.Steps())
	}
	l, _ := newLog(t, "18")
	l.shmem.State.Restore(warm.shmem.State.Save())
	if !l.Flushed(first) || l.Flushed(second) || l.InsertPosition() != second {
		t.Errorf("restored %+v", l.progress)
	}
}

func TestCommittingAllocatesNothing(t *testing.T) {
	l, m := newLog(t, "18")
	rate(t, m, 8, 20*sim.Microsecond, 20*sim.Millisecond, func(task *cpu.Task) { l.Flush(task, l.Insert(task, 200)) })
	if allocations := testing.AllocsPerRun(10, func() { m.Run(m.Now()+sim.Millisecond, 1e6) }); allocations > 0 {
		t.Errorf("%v allocations in each millisecond", allocations)
	}
}
