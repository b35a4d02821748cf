package lockmgr

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/dynahash"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// table is the two shared hash tables, of locks and of their holders.
type table struct {
	// The freelists are nil if the tables are not partitioned.
	lockFreelists, holderFreelists *dynahash.Freelists

	entries     []entry // by relation
	memory      *cache.Memory
	stall       cpu.Activity
	changeEntry cpu.Action
}

// entry is a relation's LOCK, which is in the table while anyone holds it.
type entry struct {
	holders   int
	writtenAt cpu.Place
}

// direction is what a change adds to a lock's holders.
type direction int

const (
	entering direction = 1
	leaving  direction = -1
)

var (
	tableWork      = basis.Sourced(110*sim.Nanosecond, "searching both lock tables and counting a grant", "measured, with the partition's lock, on PostgreSQL 8.3")
	entryTransfers = basis.Estimated(3, "the lines of a LOCK and of the neighbouring holders that a change must fetch in turn")
)

func (m *Manager) initTable(s *shmem.Shmem) {
	m.entries, m.memory, m.stall = make([]entry, len(m.oids)), s.Memory, s.Machine.Activity("Stall:RelationLocks")
	m.changeEntry = m.countHolder
	if m.config.NumLockPartitions > 1 {
		freelists := func(name string) *dynahash.Freelists {
			// The few elements in use go round and round, so their pages stay in a warm TLB.
			return dynahash.NewFreelists(s.System, name, name, m.config.HashFreelists, 0, m.stall)
		}
		m.lockFreelists, m.holderFreelists = freelists("LockTableFreelist"), freelists("HolderTableFreelist")
	}
}

// changeTable queues entering or removing a holder, under its partition's lock.
func (m *Manager) changeTable(t *cpu.Task, h holding, way direction) {
	t.Compute(tableWork)
	if h.secondMode {
		way = 0
	}
	if h.relation != ownObject {
		t.Do(m.changeEntry, h.relation, int(way))
	} else if m.lockFreelists != nil {
		t.Do(way.step(m.lockFreelists), m.lockFreelists.Of(h.hash), 0)
	}
	m.holderFreelists.ReadMasks(t)
	if m.holderFreelists != nil && way != 0 {
		t.Do(way.step(m.holderFreelists), m.holderFreelists.Of(h.hash^uint32(t.ID)<<4), 0)
	}
}

func (d direction) step(f *dynahash.Freelists) cpu.Action {
	if d == entering {
		return f.Take
	}
	return f.Return
}

// countHolder fetches a LOCK from whoever changed it last. Its first holder makes it, and its last frees it.
func (m *Manager) countHolder(t *cpu.Task, relation, way int) {
	e := &m.entries[relation]
	if t.Machine.Spec.Has(settings.LockEntryLines) {
		t.Stall(sim.Time(entryTransfers)*m.memory.Transfer(e.writtenAt, t.Place), m.stall)
	}
	before := e.holders
	e.holders, e.writtenAt = before+way, t.Place
	if way != 0 && min(before, e.holders) == 0 && m.lockFreelists != nil {
		t.Next(0, direction(way).step(m.lockFreelists), m.lockFreelists.Of(m.hashOf(relationTag, relation)), 0)
	}
}
