package wal

import (
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

type writer struct {
	process *shmem.Process

	noteAsyncCommit, considerWaking cpu.Action
}

func (l *Log) initWriter() {
	l.noteAsyncCommit, l.considerWaking = l.raising(&l.asyncCommit), l.wakeWriterIfDue
}

// NewWriter returns the WAL writer, or nil for a release without one.
func (l *Log) NewWriter() shmem.Background {
	if l.config.WALWriter == settings.NoWALWriter {
		return nil
	}
	return walWriter{l}
}

type walWriter struct{ log *Log }

func (walWriter) Name() string             { return "WalWriter" }
func (w walWriter) Period() sim.Time       { return w.log.config.WALWriterDelay }
func (walWriter) WarmUpRounds() int        { return 0 }
func (w walWriter) Start(p *shmem.Process) { w.log.process = p }

func (w walWriter) Round(t *cpu.Task) (unfinished bool) {
	w.log.xLogBackgroundFlush(t)
	return false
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
	if due && l.process != nil {
		l.process.SetLatchOrStandIn(t)
	}
}

func (l *Log) enoughToFlush(upTo LSN) bool {
	return pageStart(upTo)-pageStart(l.flushed) >= LSN(l.config.WALWriterFlushAfter.Bytes())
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
	if l.mappingLock != nil {
		l.clearFreeBuffers(t)
	}
}

// clearFreeBuffers is the opportunistic AdvanceXLInsertBuffer: it readies each buffer whose page has been written.
func (l *Log) clearFreeBuffers(t *cpu.Task) {
	l.mappingLock.Acquire(t, 0, lock.Exclusive)
	from, to := max(l.clearedAhead, pageEnd(l.reserved)), pageStart(l.written)+l.bufferSize
	l.clearedAhead = max(from, to)
	t.Compute(clearingPageWork * sim.Time(max(to-from, 0)/pageSize))
	l.mappingLock.Release(t, 0)
}
