package slru

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// RowMode is LockTupleMode.
type RowMode uint8

// The modes, from the weakest.
const (
	KeyShare RowMode = iota
	Share
	NoKeyExclusive
	Exclusive
)

// Conflicts reports whether two transactions cannot hold one row in these modes.
func (m RowMode) Conflicts(other RowMode) bool { return m+other >= Exclusive }

// Member is a transaction that has locked a row, or changed it.
type Member struct {
	Xid     Xid
	Mode    RowMode
	Updates bool
}

// Multi is a MultiXactId, with what pg_multixact/offsets says of it. The zero value is none.
type Multi struct {
	id, length uint32
	offset     int64
}

const (
	membersPerPage = 1636
	memberSize     = 5 // its xid and a byte of flags

	// The WAL record of a new multixact, as pg_waldump shows it.
	createRecord, createRecordPerMember = 38, 8
)

var (
	genWork        = basis.Estimated(10*sim.Nanosecond, "reading or advancing the next multixact, under MultiXactGenLock")
	oldestSlotWork = basis.Estimated(1*sim.Nanosecond, "MultiXactIdSetOldestVisible, for each connection that is allowed")
	memberWork     = basis.Estimated(6*sim.Nanosecond, "copying one member of a multixact to or from its page")
)

var (
	offsetLog = description{
		name: "MultiXactOffset", counters: "multixact_offset", slots: func(p *settings.Postgres) int { return int(p.MultiXactOffsetBuffers) },
		controlLock: shmem.MultiXactOffsetControlLock, file: storage.XactRelation - 2, durable: true, wraps: true,
	}
	memberLog = description{
		name: "MultiXactMember", counters: "multixact_member", slots: func(p *settings.Postgres) int { return int(p.MultiXactMemberBuffers) },
		controlLock: shmem.MultiXactMemberControlLock, file: storage.XactRelation - 3, durable: true, wraps: true,
	}
)

// MultiXacts is pg_multixact: the sets of transactions that have held one row together. A set never changes.
type MultiXacts struct {
	offsets, members *slru
	offsetsPerPage   uint32
	connections      int
	genLock          *lock.LWLocks
	state, slotLines *cache.Array

	log      multiLog
	next     *Multi         // without a length
	backends []multiBackend // by task

	created, listed *int64
	setOldestMember cpu.Action
	scanSlots       cpu.Action
}

// multiLog has the members of the multixacts in which some may still be running.
type multiLog struct {
	first   int64 // the offset of members[0]
	members []Member
}

type multiBackend struct {
	// Until its transaction ends: no multixact before oldestMember can list it, and none before oldestVisible anyone who runs.
	oldestMember, oldestVisible Multi
	isMember                    bool // oldestMember is set, or will be once the queued steps have run
	cache                       multiCache
	found                       []Member // the answer of GetMembers
}

// NewMultiXacts returns those of a server that has made none, and allows so many connections.
func NewMultiXacts(s *shmem.Shmem, clog *CLOG, connections int) *MultiXacts {
	m := &MultiXacts{
		offsets: clog.newLog(offsetLog, s, 0), members: clog.newLog(memberLog, s, 0),
		offsetsPerPage: uint32(s.Config.MultiXactOffsetsPerPage), connections: connections,
		genLock: s.NamedLock("MultiXactGen", shmem.MultiXactGenLock),
		state:   s.Memory.NewArray("MultiXactState", 1, 64), slotLines: s.Memory.NewArray("OldestMemberMXactId", s.Backends, intSize),
		next: &Multi{id: 1, offset: 1}, log: multiLog{first: 1}, backends: make([]multiBackend, s.Backends),
		created: s.Counter("multixacts"), listed: s.Counter("multixact_members"),
	}
	m.setOldestMember = func(t *cpu.Task, _, _ int) { m.backends[t.ID].oldestMember = *m.next }
	m.scanSlots = func(t *cpu.Task, _, _ int) { m.slotLines.Scan(t, len(m.backends)) }
	sim.Keep(&s.State, m.next)
	sim.KeepWith(&s.State, &m.log, func(l multiLog) multiLog { return multiLog{first: l.first + int64(len(l.members))} }) // nobody runs by then
	s.Machine.Checker.Share("the next multixact", &m.next)
	return m
}

// inUse is false while no multixact has been made. The lines of the shared state then stay in every cache.
func (m *MultiXacts) inUse() bool { return m.log.first+int64(len(m.log.members)) > 1 }

// SetOldestMember queues MultiXactIdSetOldestMember, which comes before a transaction can become a member.
func (m *MultiXacts) SetOldestMember(t *cpu.Task) {
	b := &m.backends[t.ID]
	if b.isMember {
		return
	}
	b.isMember = true
	m.genLock.QueueAcquire(t, 0, lock.Shared)
	if t.DoAtOnce(m.setOldestMember, 0, 0); m.inUse() {
		m.state.Touch(t, 0, cache.Load)
		m.slotLines.Touch(t, t.ID, cache.Store)
	}
	t.Compute(genWork)
	m.genLock.Release(t, 0)
}

func (m *MultiXacts) setOldestVisible(t *cpu.Task) {
	m.genLock.QueueAcquire(t, 0, lock.Exclusive)
	t.Do(m.scanSlots, 0, 0)
	t.Compute(oldestSlotWork * sim.Time(m.connections))
	t.Sync()
	oldest := *m.next
	for i := range m.backends {
		oldest = earlier(oldest, m.backends[i].oldestMember)
	}
	m.backends[t.ID].oldestVisible = oldest
	m.genLock.Release(t, 0)
}

func earlier(m, other Multi) Multi {
	if other.id != 0 && other.id < m.id {
		return other
	}
	return m
}

// AtEndOfTransaction is AtEOXact_MultiXact. If t may be a member, its transaction has left the process array.
func (m *MultiXacts) AtEndOfTransaction(t *cpu.Task) {
	b := &m.backends[t.ID]
	if b.isMember && m.inUse() {
		m.slotLines.Touch(t, t.ID, cache.Store)
	}
	b.oldestMember, b.oldestVisible, b.isMember, b.cache = Multi{}, Multi{}, false, b.cache[:0]
}

// Create is MultiXactIdCreateFromMembers. It sorts the members.
func (m *MultiXacts) Create(t *cpu.Task, members []Member) Multi {
	b := &m.backends[t.ID]
	slices.SortFunc(members, func(x, y Member) int { return cmp.Or(cmp.Compare(x.Xid, y.Xid), cmp.Compare(x.Mode, y.Mode)) })
	if multi, cached := b.cache.find(t, func(known Multi) bool { return slices.Equal(m.log.membersOf(known), members) }); cached {
		return multi
	}
	multi := m.getNewMultiXactID(t, members)
	m.offsets.log.Insert(t, createRecord+createRecordPerMember*len(members))
	m.visitOffsets(t, multi, true, cache.Store)
	m.visitMembers(t, multi, cache.Store)
	b.cache.put(t, multi)
	return multi
}

func (m *MultiXacts) getNewMultiXactID(t *cpu.Task, members []Member) Multi {
	m.genLock.Acquire(t, 0, lock.Exclusive)
	multi := *m.next
	multi.length = uint32(len(members))
	next := Multi{id: multi.id + 1, offset: multi.offset + int64(multi.length)}
	if next.id%m.offsetsPerPage == 0 { // its entry says where this one's members end
		m.offsets.extend(t, int64(next.id/m.offsetsPerPage))
	}
	for page := settings.DivideUp(multi.offset, membersPerPage); page*membersPerPage < next.offset; page++ {
		m.members.extend(t, page)
	}
	t.Compute(genWork)
	m.state.Touch(t, 0, cache.Store)
	t.Sync()
	if len(m.log.members)+len(members) > cap(m.log.members) {
		m.forgetEnded()
	}
	*m.next, m.log.members = next, append(m.log.members, members...)
	*m.created, *m.listed = *m.created+1, *m.listed+int64(len(members))
	m.genLock.Release(t, 0)
	return multi
}

// forgetEnded drops the members that no backend can ask for, if they are many.
func (m *MultiXacts) forgetEnded() {
	oldest := *m.next
	for i := range m.backends {
		oldest = earlier(earlier(oldest, m.backends[i].oldestMember), m.backends[i].oldestVisible)
	}
	if ended := int(oldest.offset - m.log.first); 2*ended > len(m.log.members) {
		m.log.first, m.log.members = oldest.offset, slices.Delete(m.log.members, 0, ended)
	}
}

func (l *multiLog) membersOf(multi Multi) []Member {
	if multi.offset < l.first {
		return nil
	}
	return l.members[multi.offset-l.first:][:multi.length]
}

// Listed is GetMembers for a check, at no cost.
func (m *MultiXacts) Listed(multi Multi) []Member { return m.log.membersOf(multi) }

// GetMembers is GetMultiXactIdMembers. Its answer is good until t's next call, and may be empty if all have ended.
// onlyLocks says that none of them changed the row, so that an old multixact need not be read.
func (m *MultiXacts) GetMembers(t *cpu.Task, multi Multi, onlyLocks bool) []Member {
	b := &m.backends[t.ID]
	if _, cached := b.cache.find(t, func(known Multi) bool { return known == multi }); !cached {
		if b.oldestVisible.id == 0 {
			m.setOldestVisible(t)
		}
		if onlyLocks && multi.id < b.oldestVisible.id {
			return nil
		}
		m.genLock.QueueAcquire(t, 0, lock.Shared)
		m.state.Touch(t, 0, cache.Load)
		t.Sync()
		isLast := m.next.id == multi.id+1
		t.Compute(genWork)
		m.genLock.Release(t, 0)
		m.visitOffsets(t, multi, !isLast, cache.Load)
		m.visitMembers(t, multi, cache.Load)
		b.cache.put(t, multi)
	}
	b.found = append(b.found[:0], m.log.membersOf(multi)...)
	return b.found
}

// visitOffsets reads or sets a multixact's offset, and perhaps the next one's. Readers too lock exclusively.
func (m *MultiXacts) visitOffsets(t *cpu.Task, multi Multi, withNext bool, op cache.Op) {
	page, entry := int64(multi.id/m.offsetsPerPage), multi.id%m.offsetsPerPage
	m.offsets.lock(t, page)
	m.offsets.touch(t, m.offsets.readToVisit(t, page, op), int(entry)*pageSize/int(m.offsetsPerPage), op)
	if withNext && entry == m.offsetsPerPage-1 {
		page = m.offsets.lockNext(t, page)
		m.offsets.touch(t, m.offsets.readToVisit(t, page, op), 0, op)
	}
	m.offsets.unlock(t, page)
}

func (m *MultiXacts) visitMembers(t *cpu.Task, multi Multi, op cache.Op) {
	perLine := int(t.Machine.Spec.LineSize) / memberSize
	page, entry := multi.offset/membersPerPage, int(multi.offset%membersPerPage)
	m.members.lock(t, page)
	for left := int(multi.length); ; page, entry = m.members.lockNext(t, page), 0 {
		slot, n := m.members.readToVisit(t, page, op), min(left, membersPerPage-entry)
		for i := 0; i < n; i += perLine {
			m.members.touch(t, slot, (entry+i)*memberSize, op)
		}
		t.Compute(memberWork * sim.Time(n))
		if left -= n; left == 0 {
			break
		}
	}
	m.members.unlock(t, page)
}

func (c *slru) readToVisit(t *cpu.Task, page int64, op cache.Op) int {
	i := c.readPage(t, page, true)
	c.slots[i].dirty = c.slots[i].dirty || op == cache.Store
	return i
}

// lockNext passes from the lock of a page to that of the next, if it is another.
func (c *slru) lockNext(t *cpu.Task, page int64) int64 {
	if len(c.banks) > 1 {
		c.unlock(t, page)
		c.lock(t, page+1)
	}
	return page + 1
}
