// Package wal is the write-ahead log, after xlog.c. Records have a size but no contents.
package wal

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// LSN is a position in the log, in bytes. 0 lies before every record.
type LSN = int64

const (
	pageSize    = LSN(settings.PageSize)
	segmentSize = LSN(settings.WALSegmentSize)
)

var spinlockWork = basis.Estimated(5*sim.Nanosecond, "the few loads and stores under a spinlock")

// Log is one server's WAL.
type Log struct {
	shmem  *shmem.Shmem
	config *settings.WAL
	files  *storage.Storage
	*progress
	stale *progress // the same, but never hidden by the check of the Sync rule
	insertion
	writer

	writeLock *lock.LWLocks
	infoLine  *cache.Array
	infoLock  *lock.Spinlocks

	requestWrite, reportWritten, reportFlushed cpu.Action
}

// progress is XLogCtl's positions, which outlast a warm-up.
type progress struct {
	reserved     LSN // the end of the last record that has a place
	requested    LSN // LogwrtRqst.Write: the end of the last record that crossed a page
	written      LSN
	flushed      LSN
	asyncCommit  LSN
	redo         LSN
	clearedAhead LSN // by the WAL writer
	// filesEnd is where the segment files run out, or 0 once checkpoints recycle them.
	filesEnd LSN
	// writerFlushedAt is when the WAL writer last flushed.
	writerFlushedAt sim.Time
}

// New returns an empty log.
func New(s *shmem.Shmem, files *storage.Storage) *Log {
	l := &Log{shmem: s, config: &s.Config.WAL, files: files, progress: new(progress)}
	l.writeLock = s.NamedLock("WALWrite", shmem.WALWriteLock)
	l.infoLine = s.Memory.NewArray("WALInfo", 1, 64)
	l.infoLock = s.NewSpinlocks("WALInfo", 1, l.infoLine)
	l.requestWrite, l.reportWritten, l.reportFlushed = l.raising(&l.requested), l.raising(&l.written), l.raising(&l.written, &l.flushed)
	l.initInsertion(s)
	l.initWriter()
	sim.Keep(&s.State, l.progress)
	l.stale = l.progress
	s.Machine.Checker.Share("the WAL's positions", &l.progress).AfterActions().Under(l.writeLock.Class, l.insertLocks.Class)
	s.Machine.Checker.Share("the WAL insertions under way", &l.inserting)
	return l
}

// raising returns a step that moves positions up to its argument under info_lck.
func (l *Log) raising(positions ...*LSN) cpu.Action {
	return func(t *cpu.Task, _, lsn int) {
		if !l.infoLock.Take(t, 0) {
			return
		}
		for _, position := range positions {
			*position = max(*position, LSN(lsn))
		}
		l.infoLock.DropAfter(t, 0, spinlockWork)
	}
}

// refreshProgress is RefreshXLogWriteResult.
func (l *Log) refreshProgress(t *cpu.Task) {
	if l.config.WALAtomicResult {
		l.infoLine.Touch(t, 0, cache.Load)
	} else {
		l.infoLock.Hold(t, 0, spinlockWork)
	}
	t.Sync()
}

// InsertPosition returns the end of the log.
func (l *Log) InsertPosition() LSN { return l.reserved }

// Flushed reports whether the log is durable up to lsn.
func (l *Log) Flushed(lsn LSN) bool { return lsn <= l.flushed }

// StaleFlushed is Flushed without a Sync. It may be out of date, but only as a backend's own copy is: never too hopeful.
func (l *Log) StaleFlushed(lsn LSN) bool { return lsn <= l.stale.flushed }

// Redo returns the position at which the latest checkpoint began.
func (l *Log) Redo() LSN { return l.redo }

// BeginCheckpoint moves the redo pointer to the end of the log, with all insertion held off, and returns it.
func (l *Log) BeginCheckpoint(t *cpu.Task) (redo LSN) {
	for i := range l.insertLocks.Size {
		l.insertLocks.QueueAcquire(t, i, lock.Exclusive)
	}
	t.Sync()
	l.redo, redo = l.reserved, l.reserved
	for i := range l.insertLocks.Size {
		l.insertLocks.Release(t, i)
	}
	return redo
}

var checkpointRecord = basis.Estimated(114, "the bytes of a checkpoint's record")

// EndCheckpoint logs and flushes the checkpoint's record.
func (l *Log) EndCheckpoint(t *cpu.Task) {
	l.Flush(t, l.Insert(t, checkpointRecord))
	t.Sync()
	l.filesEnd = 0
}

// StartYoung leaves the log only the segments of min_wal_size, until its first checkpoint ends.
func (l *Log) StartYoung() { l.filesEnd = 5 * segmentSize }

func pageStart(lsn LSN) LSN { return lsn - lsn%pageSize }
func pageEnd(lsn LSN) LSN   { return pageStart(lsn + pageSize - 1) }
