// Package lockmgr is lock.c: the heavyweight locks on relations and transactions.
package lockmgr

import (
	"slices"

	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Manager is the shared lock table, and the backends' fast paths.
type Manager struct {
	config     *settings.Postgres
	partitions *lock.LWLocks
	// The freelists of the two hash tables, of locks and of their holders; nil if not partitioned.
	lockFreelists, holderFreelists *lock.Spinlocks
	objects                        *cache.Array // the LOCK of each relation
	backendLocks                   *cache.Array // nil if each has a line to itself
	backends                       []backend
	waits                          *waits // nil unless pages change
}

// Mode is a relation lock's mode. The model has only weak ones, which never conflict.
type Mode uint8

// The modes.
const (
	AccessShare Mode = iota
	RowExclusive
)

type backend struct {
	held      []holding
	fastPaths int
	serial    uint64
}

// holding is a LOCALLOCK.
type holding struct {
	relation  int // or ownObject
	mode      Mode
	hash      uint64
	shared    bool // it is in the shared table
	awaitable bool // it is on an xid, for which others may wait
}

// ownObject is a transaction's lock on its own xid or virtual xid.
const ownObject = -1

// Estimates of the work under the locks.
const (
	fastPathWork                = 25 * sim.Nanosecond
	tableWork                   = 90 * sim.Nanosecond
	freelistWork                = 5 * sim.Nanosecond
	lockSize     settings.Bytes = 256
)

// New returns the lock manager of a server with so many relations.
func New(s *shmem.Shmem, relations int) *Manager {
	config := s.Config
	m := &Manager{
		config:     config,
		partitions: s.PartitionLocks("LockManager", config.NumLockPartitions),
		objects:    s.Memory.NewArray("RelationLocks", relations, lockSize),
		backends:   make([]backend, s.Backends),
	}
	if config.NumLockPartitions > 1 {
		freelists := func(name string) *lock.Spinlocks {
			return s.NewSpinlocks(name, config.HashFreelists, s.Memory.NewArray(name, config.HashFreelists, 24))
		}
		m.lockFreelists, m.holderFreelists = freelists("LockTableFreelist"), freelists("HolderTableFreelist")
	}
	if config.LWLockSize < s.Machine.Spec.LineSize {
		m.backendLocks = s.Memory.NewArray("LockFastPath", s.Backends, config.LWLockSize)
	}
	return m
}

// LockRelation queues taking a relation lock, and reports whether it was not held already.
func (m *Manager) LockRelation(t *cpu.Task, relation int, mode Mode) bool {
	b := &m.backends[t.ID]
	if t.Untimed || slices.ContainsFunc(b.held, func(h holding) bool { return h.relation == relation && h.mode == mode }) {
		return false
	}
	h := holding{relation: relation, mode: mode, hash: sim.Mix(uint64(relation) + 1)}
	if h.shared = b.fastPaths >= m.config.FastPathSlots; !h.shared {
		b.fastPaths++
	}
	m.acquire(t, h)
	return true
}

// LockVirtualXid queues the lock that every transaction takes on itself.
func (m *Manager) LockVirtualXid(t *cpu.Task) { m.lockOwn(t, m.config.FastPathSlots == 0) }

// LockXid queues a transaction's lock on its xid, which never takes the fast path.
func (m *Manager) LockXid(t *cpu.Task) {
	m.lockOwn(t, true)
	if m.waits != nil && !t.Untimed {
		// Nobody can ask for the lock until t has changed a row, so it may be noted early.
		held := m.backends[t.ID].held
		own, xid := &held[len(held)-1], &m.waits.xids[t.ID]
		own.awaitable, xid.holder, xid.hash = true, t, own.hash
	}
}

func (m *Manager) lockOwn(t *cpu.Task, shared bool) {
	if !t.Untimed {
		b := &m.backends[t.ID]
		b.serial++
		m.acquire(t, holding{relation: ownObject, hash: sim.Mix(b.serial<<16 | uint64(t.ID)), shared: shared})
	}
}

func (m *Manager) acquire(t *cpu.Task, h holding) {
	b := &m.backends[t.ID]
	b.held = append(b.held, h)
	if !h.shared {
		m.useFastPath(t)
		return
	}
	partition := m.partitionOf(h)
	m.partitions.QueueAcquire(t, partition, lock.Exclusive)
	m.changeTable(t, h)
	m.partitions.Release(t, partition)
}

func (m *Manager) partitionOf(h holding) int { return int(h.hash) & (m.config.NumLockPartitions - 1) }

// useFastPath takes and drops the backend's own LWLock. Nobody else wants it,
// so it costs two atomics, and its line if a neighbour has taken that.
func (m *Manager) useFastPath(t *cpu.Task) {
	if m.backendLocks != nil {
		m.backendLocks.Touch(t, t.ID, cache.Store)
	}
	spec := t.Machine.Spec
	t.Compute(fastPathWork + (2 * spec.Atomic).Times(spec.Speed))
}

// changeTable enters or removes a holder. A busy relation's LOCK stays in the table.
func (m *Manager) changeTable(t *cpu.Task, h holding) {
	t.Compute(tableWork)
	if h.relation != ownObject {
		m.objects.Touch(t, h.relation, cache.Store)
	}
	if m.holderFreelists == nil {
		return
	}
	list := int(h.hash) & (m.config.HashFreelists - 1)
	if h.relation == ownObject {
		m.lockFreelists.Hold(t, list, freelistWork)
	}
	m.holderFreelists.Hold(t, (list^t.ID<<4)&(m.config.HashFreelists-1), freelistWork)
}

// ReleaseAll queues LockReleaseAll, which takes each partition once.
func (m *Manager) ReleaseAll(t *cpu.Task) {
	b := &m.backends[t.ID]
	if b.fastPaths > 0 {
		m.useFastPath(t)
	}
	for i, h := range b.held {
		if !h.shared {
			if h.relation == ownObject {
				m.useFastPath(t)
			}
			continue
		}
		partition := m.partitionOf(h)
		inPartition := func(other holding) bool { return other.shared && m.partitionOf(other) == partition }
		if slices.ContainsFunc(b.held[:i], inPartition) {
			continue
		}
		m.partitions.QueueAcquire(t, partition, lock.Exclusive)
		for _, other := range b.held[i:] {
			if inPartition(other) {
				m.changeTable(t, other)
				if other.awaitable {
					t.Do(m.waits.grantXid, 0, 0)
				}
			}
		}
		m.partitions.Release(t, partition)
	}
	b.held, b.fastPaths = b.held[:0], 0
}
