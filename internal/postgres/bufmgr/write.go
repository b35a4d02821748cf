package bufmgr

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// LSN is a position in the write-ahead log.
type LSN = int64

// Log is the write-ahead log, which must be flushed before the pages that it describes are written.
type Log interface {
	Flush(t *cpu.Task, upTo LSN)
	StaleFlushed(upTo LSN) bool
}

type writing struct {
	log         Log
	lsns        []LSN // of each buffer's page; empty without a log
	fsyncQueue  *lock.LWLocks
	descriptors *cache.Bulk
	lockHeader  cpu.Action
	syncRequests
	extending
}

var fsyncRequestWork = basis.Estimated(30*sim.Nanosecond, "adding a request to the checkpointer's queue")

func (m *Manager) initWriting(s *shmem.Shmem) {
	m.fsyncQueue = s.NamedLock("CheckpointerComm", shmem.CheckpointerCommLock)
	m.descriptors = s.Memory.NewBulk(settings.Bytes(m.Pool.Size()) * m.config.DescriptorSize)
	m.lockHeader = m.Pool.NewLockedUpdate(func(*buffer.Header, int) {})
	m.initExtending(s)
	sim.KeepSlice(&s.State, &m.lsns)
	pages := s.Machine.Checker.Share("the pages' LSNs", &m.lsns)
	if m.UnderContentLock(pages); m.poolLock != nil {
		pages.Under(m.poolLock.Class)
	}
}

// UseLog makes writes obey a log. Only a server that changes pages needs one.
func (m *Manager) UseLog(log Log) { m.log, m.lsns = log, make([]LSN, m.Pool.Size()) }

// MarkBufferDirty queues marking a page, which b has locked, as changed.
func (m *Manager) MarkBufferDirty(b *Backend, id buffer.ID) {
	b.pinOf(id)
	m.lockPool(b)
	m.Pool.SetFlags(b.Task, id, buffer.Dirty|buffer.JustDirtied)
	m.unlockPool(b)
}

// MarkBufferDirtyHint is MarkBufferDirty that costs nothing if the page is marked already.
// The caller has waited for the content lock.
func (m *Manager) MarkBufferDirtyHint(b *Backend, id buffer.ID) {
	const marked = buffer.Dirty | buffer.JustDirtied
	if m.Pool.StaleHeader(id).Flags&marked != marked {
		m.MarkBufferDirty(b, id)
	}
}

// BeginSetHintBits reports whether b, which has a page locked, may set its hint bits. Where that
// needs the share-exclusive mode, it costs a swap and fails while the page is being written.
func (m *Manager) BeginSetHintBits(b *Backend, id buffer.ID) bool {
	return !m.config.HintsNeedLock || m.Pool.Swap(b.Task, id).Flags&buffer.IOInProgress == 0
}

// BufferGetLSNAtomic queues reading a page's LSN, which a logged hint may change under a shared lock.
func (m *Manager) BufferGetLSNAtomic(b *Backend, id buffer.ID) {
	if m.config.DataChecksums && m.config.LSNNeedsHeaderLock {
		b.Do(m.lockHeader, int(id), 0)
	}
}

// SetLSN is PageSetLSN, for a page that b has locked. It need not wait for b's
// queued steps, since the insertion that gave the LSN has waited for the lock.
func (m *Manager) SetLSN(b *Backend, id buffer.ID, lsn LSN) {
	m.protocol.logging(b, id)
	m.lsns[id] = lsn
}

// LSN is PageGetLSN. It is 0 for a page that has not been logged since it was read.
func (m *Manager) LSN(id buffer.ID) LSN { return m.lsns[id] }

// needsWALFlush is XLogNeedsFlush.
func (m *Manager) needsWALFlush(id buffer.ID) bool {
	return m.log != nil && !m.log.StaleFlushed(m.lsns[id])
}

// flushBuffer writes a page that b has pinned and locked, unless someone else does first.
func (m *Manager) flushBuffer(b *Backend, id buffer.ID, victim bool) {
	if !m.startBufferIO(b, id, writingOut) {
		return
	}
	if m.log != nil {
		m.log.Flush(b.Task, m.lsns[id])
		if b.Sync(); m.needsWALFlush(id) && m.Pool.Headers()[id].Flags&buffer.JustDirtied == 0 {
			sim.Fail("%s wrote buffer %d before its WAL", b.Name, id)
		}
	}
	m.checksum(b)
	if page := uint64(m.Pool.StaleHeader(id).Tag); victim {
		m.files.WriteVictim(b.Task, page)
	} else {
		m.files.Write(b.Task, page)
	}
	m.registerDirtySegment(b)
	if b.Writes != nil {
		*b.Writes++
	}
	m.terminateBufferIO(b, id, writingOut)
}

// registerDirtySegment queues asking the checkpointer to sync a file.
func (m *Manager) registerDirtySegment(b *Backend) {
	if !b.Checkpoints {
		m.forwardSyncRequest(b)
	}
}

// Wanted says which dirty buffers SyncOneBuffer writes.
type Wanted int

// The choices.
const (
	AnyDirty        Wanted = iota
	ReusableOnly           // those that the clock would take
	CheckpointsOnly        // those marked CheckpointNeeded
)

// SyncOneBuffer writes a buffer if it is dirty and wanted, and reports whether the clock would take it.
func (m *Manager) SyncOneBuffer(b *Backend, id buffer.ID, wanted Wanted) (written, reusable bool) {
	m.lockPool(b)
	h := m.Pool.Lock(b.Task, id)
	reusable = h.Reusable()
	written = h.Flags&(buffer.Valid|buffer.Dirty) == buffer.Valid|buffer.Dirty &&
		(wanted != ReusableOnly || reusable) && (wanted != CheckpointsOnly || h.Flags&buffer.CheckpointNeeded != 0)
	if written {
		h.Pins++
	}
	m.Pool.Unlock(b.Task, id)
	m.unlockPool(b)
	if written {
		b.notePin(id)
		m.LockBuffer(b, id, lock.Shared)
		m.flushBuffer(b, id, wanted == ReusableOnly)
		m.UnlockReleaseBuffer(b, id)
	}
	return written, reusable
}

// CouldBeClean reports whether a buffer's WAL is flushed, as it must be before the buffer is written.
func (m *Manager) CouldBeClean(id buffer.ID) bool { return !m.needsWALFlush(id) }
