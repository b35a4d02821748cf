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

// relationLists is the proposal of 2020: a second hash table leads to four
// doubly linked lists of each relation's buffers, so that dropping a relation
// need not scan the pool. Each miss moves its buffer from one list to another
// while it holds mapping locks. Only that cost is kept here, as the lists'
// members follow from the tags.
type relationLists struct {
	locks *lock.Spinlocks
	heads *cache.Array
	links *cache.Bulk
	stall cpu.Activity
}

// The layout of the patch.
const (
	listsPerRelation                = 4
	listLocks                       = 512
	listLockSize     settings.Bytes = 20
	listHeadSize     settings.Bytes = 40
	listLinkSize     settings.Bytes = 8
)

var listSearchWork = basis.Estimated(20*sim.Nanosecond, "the work under the lock of a relation's list of buffers")

func newRelationLists(s *shmem.Shmem, relations int) *relationLists {
	return &relationLists{
		locks: s.NewSpinlocks("RelationList", listLocks, s.Memory.NewArray("RelationListLocks", listLocks, listLockSize)),
		heads: s.Memory.NewArray("RelationListHeads", relations*listsPerRelation, listHeadSize),
		links: s.Memory.NewBulk(settings.Bytes(s.Config.SharedBuffers) * listLinkSize),
		stall: s.Machine.Activity("Stall:RelationListLinks"),
	}
}

// unlink reads the buffer's own links and then writes its two neighbours', which lie anywhere.
func (l *relationLists) unlink(b *Backend, id buffer.ID, old buffer.Tag) {
	l.change(b, id, old, cache.Load, 2)
}

// link writes the list's head, and the links of the buffer that was there.
func (l *relationLists) link(b *Backend, id buffer.ID, tag buffer.Tag) {
	l.change(b, id, tag, cache.Store, 1)
}

func (l *relationLists) change(b *Backend, id buffer.ID, tag buffer.Tag, onHead cache.Op, misses sim.Time) {
	if l == nil {
		return
	}
	list := tag.Relation()*listsPerRelation + int(tag.Block()%listsPerRelation)
	guard := int(buffer.Tag(list).Hash() % listLocks)
	b.Compute(buffer.HashWork)
	l.locks.Acquire(b.Task, guard)
	b.Compute(listSearchWork)
	l.heads.Touch(b.Task, list, onHead)
	b.Delay(misses*l.links.Latency(b.Task, int(id)), l.stall)
	l.locks.Release(b.Task, guard)
}
