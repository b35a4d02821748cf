// Package bufmgr is bufmgr.c: finding, loading, pinning, locking and writing shared buffers.
//
// # Left out of the buffer manager
//
//   - The background writer never hibernates, the atomic clock hand never wraps around, and hash freelists do not borrow from each
//     other.
//   - 9.4's descriptors are taken as aligned to cache lines, and 19's content lock as an atomic LWLock on its descriptor's line.
//   - 19's share-exclusive mode keeps hints from a page that is being written, but not from each other.
//   - Only sequential scans and VACUUM read in streams. Scans are never parallel or synchronized, so there is no SyncScanLock.
//   - The streams of 17 and 19 follow the source, and have not been compared with a server.
//   - I/O workers never leave their pool, and a steady start lets that grow at once. All processes share one set of io_uring threads,
//     and never pay for starting one.
package bufmgr

import (
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/policies"
)

// Files is the operating system's side of I/O.
type Files interface {
	Read(t *cpu.Task, page uint64)
	Write(t *cpu.Task, page uint64)
	WriteVictim(t *cpu.Task, page uint64)
}

// Manager is the buffer manager of one server.
type Manager struct {
	Pool     *buffer.Pool
	Table    *buffer.Table
	Strategy *policies.Strategy
	// Traffic is each relation's accesses, by its number.
	Traffic []Traffic
	// Forks says, by a relation's number, which of its OID's files it is.
	Forks []Fork
	// Trace, if set, is told of each access.
	Trace func(buffer.Tag)

	config   *settings.Postgres
	files    Files
	mapping  mapping
	poolLock *lock.LWLocks // BufMgrLock, in the design that has it
	content  *lock.LWLocks
	lists    *relationLists // nil without that proposal
	// blocks is the pages' own memory, which misses the CPU's caches.
	blocks     *cache.Bulk
	blockStall cpu.Activity
	protocol   *protocol
	// evictions and reuses count victims that held a page, as pg_stat_io does.
	evictions, reuses *int64
	// readRequests and pagesRead are its reads and their sizes.
	readRequests, pagesRead *int64
	bufferIO
	streaming
	writing
}

// Fork is a ForkNumber.
type Fork uint32

// The forks.
const (
	MainFork Fork = iota
	FreeSpaceMapFork
	VisibilityMapFork
)

// Traffic counts accesses as pg_statio does.
type Traffic struct{ Hits, Reads int64 }

// New returns a buffer manager with an empty pool, for relations with these OIDs.
func New(s *shmem.Shmem, files Files, oids []uint32) *Manager {
	config, relations := s.Config, len(oids)
	m := &Manager{config: config, files: files, Traffic: make([]Traffic, relations), Forks: make([]Fork, relations)}
	m.evictions, m.reuses = s.Counter("evictions"), s.Counter("ring_reuses")
	m.readRequests, m.pagesRead = s.Counter("read_requests"), s.Counter("pages_read")
	m.Pool = buffer.NewPool(s.System, config, &s.State)
	m.Table = buffer.NewTable(m.Pool, s.System, &s.State)
	m.mapping = mappings[config.BufferMapping](m, s, oids)
	m.poolLock = m.mapping.poolLock()
	m.Strategy = policies.NewStrategy(&policies.Env{Pool: m.Pool, Config: config, Locks: s.System, State: &s.State, StrategyLock: m.mapping.strategyLock()})

	// Until 9.6 each buffer has two consecutive slots of an LWLock array.
	size, slot := m.Pool.Size(), config.LWLockSize
	ioLines := s.Memory.NewArray("BufferIO", size, 2*slot)
	contentLines := ioLines.View("BufferContent", slot, 2*slot)
	if config.ContentLockInHeader {
		ioLines, contentLines = ioLines.View("BufferIO", 0, ioLockSize), m.Pool.Lines
	}
	m.content = s.NewLWLocks("BufferContent", size, contentLines)
	m.initIO(s, ioLines)
	m.initWriting(s)
	m.blocks = s.Memory.NewBulk(config.SharedBuffers.Bytes())
	m.blockStall = s.Machine.Activity("Stall:BufferBlocks")
	if config.RelationLists {
		m.lists = newRelationLists(s, relations)
	}
	return m
}

// UnderContentLock declares that some shared state stands for the contents of pages.
func (m *Manager) UnderContentLock(state *syncheck.State) {
	state.AfterActions().Under(m.content.Class)
}

// LockBuffer queues taking a pinned buffer's content lock. Sync before looking at the page.
func (m *Manager) LockBuffer(b *Backend, id buffer.ID, mode lock.Mode) {
	m.content.QueueAcquire(b.Task, int(id), mode)
}

// UnlockBuffer queues releasing a content lock.
func (m *Manager) UnlockBuffer(b *Backend, id buffer.ID) {
	m.protocol.unlocking(b, id)
	m.content.Release(b.Task, int(id))
}

// ConditionalLockBuffer locks a pinned buffer exclusively, unless that would mean waiting.
func (m *Manager) ConditionalLockBuffer(b *Backend, id buffer.ID) bool {
	return m.content.TryAcquire(b.Task, int(id), lock.Exclusive)
}

// ConditionalLockBufferForCleanup takes a content lock exclusively if that
// needs no wait and b has the only pin.
func (m *Manager) ConditionalLockBufferForCleanup(b *Backend, id buffer.ID) bool {
	if b.pinOf(id).count > 1 || !m.ConditionalLockBuffer(b, id) {
		return false
	}
	alone := m.Pool.Lock(b.Task, id).Pins == 1
	m.Pool.Unlock(b.Task, id)
	if !alone {
		m.UnlockBuffer(b, id)
	}
	return alone
}

// Residents returns how many buffers each relation has, by its number. Nothing else may be running.
func (m *Manager) Residents() []int64 {
	counts := make([]int64, len(m.Traffic))
	for _, h := range m.Pool.Headers() {
		if h.Tag != buffer.NoTag {
			counts[h.Tag.Relation()]++
		}
	}
	return counts
}
