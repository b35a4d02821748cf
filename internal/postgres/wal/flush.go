package wal

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Flush is XLogFlush: it returns once the log is durable up to lsn. Whoever
// writes takes along all that has been inserted, so committers share flushes.
func (l *Log) Flush(t *cpu.Task, lsn LSN) {
	if lsn > l.stale.reserved {
		sim.Fail("%s asked to flush WAL to %d, past its end at %d", t.Name, lsn, l.stale.reserved)
	}
	for !l.StaleFlushed(lsn) {
		if l.refreshProgress(t); l.Flushed(lsn) {
			return
		}
		upTo := max(lsn, l.requested)
		if l.config.WALInsert == settings.ReserveInsert {
			upTo = l.waitXLogInsertionsToFinish(t, upTo)
		}
		if !l.config.WALGroupCommit {
			l.writeLock.Acquire(t, 0, lock.Exclusive)
		} else if !l.writeLock.AcquireOrWait(t, 0) {
			continue // the holder has probably done the work
		}
		if !l.Flushed(lsn) {
			if l.config.WALInsert == settings.OneInsertLock && l.insertLocks.TryAcquire(t, 0, lock.Exclusive) {
				upTo = l.reserved
				l.insertLocks.Release(t, 0)
			}
			l.xLogWrite(t, upTo, true)
		}
		l.writeLock.Release(t, 0)
	}
}

// xLogWrite writes whole pages of the log up to a position, and may flush them.
// t holds WALWriteLock. It returns once others can see the progress.
func (l *Log) xLogWrite(t *cpu.Task, upTo LSN, flush bool) {
	flushTo := upTo
	if !flush {
		flushTo -= upTo % segmentSize // a finished segment is flushed at once
	}
	for l.filesEnd > 0 && upTo > l.filesEnd { // XLogFileInit fills a new segment with zeros
		l.filesEnd += segmentSize
		if l.files.WriteWAL(t, settings.WALSegmentSize); l.config.Fsync {
			l.files.FlushWAL(t, settings.WALSegmentSize)
		}
	}
	if upTo > l.written {
		l.files.WriteWAL(t, pagesBetween(l.written, upTo))
	}
	if flushTo > l.flushed {
		if l.config.Fsync {
			l.files.FlushWAL(t, pagesBetween(l.flushed, flushTo))
		}
		t.Do(l.reportFlushed, 0, int(flushTo))
	}
	if upTo > max(flushTo, l.written) {
		t.Do(l.reportWritten, 0, int(upTo))
	}
	t.Sync()
}

func pagesBetween(from, to LSN) settings.Bytes { return settings.Bytes(pageEnd(to) - pageStart(from)) }
