package wal

import (
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// writer is the WAL writer's latch.
type writer struct {
	napping *cpu.Task // the WAL writer, between its rounds

	noteAsyncCommit, considerWaking, setLatch cpu.Action
}

func (l *Log) initWriter() {
	l.noteAsyncCommit, l.considerWaking = l.raising(&l.asyncCommit), l.wakeWriterIfDue
	l.setLatch = func(*cpu.Task, int, int) {
		if l.napping != nil && l.napping.Asleep() {
			l.napping.Wake()
			l.napping = nil
		}
	}
}

// CommitAsync is XLogSetAsyncXactLSN: it queues leaving a commit's flush to the WAL writer.
func (l *Log) CommitAsync(t *cpu.Task, lsn LSN) {
	t.Do(l.noteAsyncCommit, 0, int(lsn))
	t.Do(l.considerWaking, 0, int(lsn))
}

func (l *Log) wakeWriterIfDue(t *cpu.Task, _, lsn int) {
	due := false
	switch l.config.WALWriter {
	case settings.WakeForEachPage:
		due = pageStart(LSN(lsn)) > l.flushed
	case settings.WakeForFlushAfter:
		due = l.enoughToFlush(LSN(lsn))
	}
	switch {
	case due && t.Untimed:
		l.xLogBackgroundFlush(t)
	case due && l.napping != nil:
		t.Next(t.Machine.Spec.WakeCall, l.setLatch, 0, 0)
	}
}

func (l *Log) enoughToFlush(upTo LSN) bool {
	return pageStart(upTo)-pageStart(l.flushed) >= LSN(l.config.WALWriterFlushAfter.Bytes())
}

// Writer returns the WAL writer, if the release has one. Commits cut its sleeps
// short, so its task must do nothing else between rounds, and should start at once.
func (l *Log) Writer() (process shmem.Background, exists bool) {
	round := func(t *cpu.Task) sim.Time {
		t.Sync()
		l.napping = nil
		l.xLogBackgroundFlush(t)
		if t.Sync(); !t.Untimed {
			l.napping = t
		}
		return l.config.WALWriterDelay
	}
	return shmem.Background{Name: "walwriter", Round: round}, l.config.WALWriter != settings.NoWALWriter
}

// xLogBackgroundFlush writes the completed pages or, if there are none, up to the last asynchronous commit.
func (l *Log) xLogBackgroundFlush(t *cpu.Task) {
	l.infoLock.Hold(t, 0, spinlockWork)
	t.Sync()
	upTo := pageStart(l.requested)
	if l.Flushed(upTo) {
		upTo = l.asyncCommit
	}
	if l.Flushed(upTo) {
		return
	}
	now := l.shmem.Now()
	flush := l.enoughToFlush(upTo) || now-l.writerFlushedAt >= l.config.WALWriterDelay
	if flush {
		l.writerFlushedAt = now
	}
	if l.config.WALInsert == settings.ReserveInsert {
		l.waitXLogInsertionsToFinish(t, upTo)
	}
	l.writeLock.Acquire(t, 0, lock.Exclusive)
	l.xLogWrite(t, upTo, flush)
	l.writeLock.Release(t, 0)
}
