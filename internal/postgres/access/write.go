package access

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// rowID names a row of any table. A row's lock is its xmax: the xid that last changed it, while that runs.
type rowID struct {
	table int
	row   int64
}

func (t *Table) tupleSize() int { return int(int64(settings.PageSize) / t.capacity) }

// change is ExecUpdate or ExecDelete, for a row that a scan has found. dead is what fetchRow returned.
func (a *Methods) change(b *Backend, l *Lookup, key Key, dead buffer.Tag) {
	t, change := l.Index.table, l.Change
	if change == NoChange {
		return
	}
	row := t.row(key)
	if !b.isMultiXactMember && a.Config.MultiXactHorizon { // MultiXactIdSetOldestMember
		b.isMultiXactMember = true
		a.multiXactGen.Hold(b.Task, 0, lock.Shared, oldestMemberWork)
	}
	if t.happens(l.AllVisible, b, row) && t.visibilityMap != nil { // visibilitymap_pin
		a.Buffers.ReleaseBuffer(b.Backend, a.Buffers.ReadBuffer(b.Backend, t.visibilityMap.Tag(t.mapPageOf(row/t.rowsPerPage))))
	}
	if change == LockForUpdate || change == LockKeyShare {
		a.heapLockTuple(b, t, row, change)
		return
	}
	refetches := a.Config.UpdateRefetches && change != Delete
	if refetches {
		a.heapFetch(b, t.Tag(int64(t.stalePlaceOf(b, row).block)))
	}
	id, block := a.lockRow(b, t, row, refetches)
	switch {
	case b.Deadlocked:
	case change == Delete:
		p := a.heapPage(b, t, block)
		t.versions.addDelete(p, b.Xid, row)
		a.logChange(b, id, lockRecord+a.heapImage(t, p))
		a.Buffers.UnlockReleaseBuffer(b.Backend, id)
	default:
		*a.updates++
		mayBeHOT := a.Config.HOT && change != UpdateIndexed
		if moved := a.heapUpdate(b, t, row, block, id, mayBeHOT, t.happens(l.NoRoom, b, row)); moved || !mayBeHOT {
			a.insertIndexEntries(b, t, key, t.Tag(block), dead)
		} else {
			*a.hotUpdates++
		}
	}
}

// happens is true for a share of the changes. One draw serves all shares, since a page that is still full is mostly still all-visible.
func (t *Table) happens(share float64, b *Backend, row int64) bool {
	return share > 0 && draw(t.Tag(0), sim.Mix(uint64(row))+uint64(b.Xid)) < share
}

// Refetch is a trigger's fetch of a row that b has just written.
func (a *Methods) Refetch(b *Backend, t *Table, key Key, inserted bool) {
	if own := b.private(t); !inserted {
		a.heapFetch(b, t.Tag(int64(t.stalePlaceOf(b, t.row(key)).block)))
	} else if own.hasTarget { // the model keeps no place for a row that nothing reads
		a.heapFetch(b, t.Tag(own.targetBlock))
	}
}

// heapLockTuple writes a lock into a row. One for a key share never waits, and starts no multixact.
func (a *Methods) heapLockTuple(b *Backend, t *Table, row int64, change Change) {
	var id buffer.ID
	block := int64(t.stalePlaceOf(b, row).block)
	if change == LockKeyShare {
		id = a.Buffers.ReadBuffer(b.Backend, t.Tag(block))
		a.Buffers.LockBuffer(b.Backend, id, lock.Exclusive)
		a.Buffers.Examine(b.Backend, id, tupleWork, tupleLines)
	} else if id, block = a.lockRow(b, t, row, false); b.Deadlocked {
		return
	}
	a.logChange(b, id, lockRecord+a.heapImage(t, a.heapPage(b, t, block)))
	a.Buffers.UnlockReleaseBuffer(b.Backend, id)
}

// lockRow returns the page of a row's newest version, pinned and locked
// exclusively, once no other running transaction has changed the row.
func (a *Methods) lockRow(b *Backend, t *Table, row int64, refetches bool) (id buffer.ID, block int64) {
	m, name := a.Buffers, rowID{t.number, row}
	for waited := false; ; {
		block = int64(t.stalePlaceOf(b, row).block)
		id = m.ReadBuffer(b.Backend, t.Tag(block))
		m.LockBuffer(b.Backend, id, lock.Exclusive)
		m.Examine(b.Backend, id, tupleWork, tupleLines)
		a.checkVisibility(b, t, block, id, row, true)
		b.SyncActions()
		stayed := int64(t.placeOf(row).block) == block
		holder := a.Procs.Runner(a.rowLocks[name])
		if stayed && (holder == nil || holder == b.Task) {
			if holder == nil {
				a.rowLocks[name], b.lockedRows = b.Xid, append(b.lockedRows, name)
			}
			if waited {
				id = a.evalPlanQual(b, t, block, id, refetches)
			}
			return id, block
		}
		xmax := a.rowLocks[name]
		m.UnlockBuffer(b.Backend, id) // the pin stays, and keeps others from pruning
		if b.Sync(); stayed && a.Procs.Runner(xmax) != nil {
			b.Deadlocked = !a.Locks.XactLockTableWait(b.Task, holder)
		}
		if m.ReleaseBuffer(b.Backend, id); b.Deadlocked {
			return buffer.None, 0
		}
		if b.SyncActions(); !waited {
			// Following the update chain starts from the old version.
			waited = true
			a.heapFetch(b, t.Tag(block))
			if a.Config.UpdateRefetches {
				a.heapFetch(b, t.Tag(block))
			}
		}
	}
}

// evalPlanQual follows a wait: the newest version is locked and checked against the query before the change starts again.
func (a *Methods) evalPlanQual(b *Backend, t *Table, block int64, id buffer.ID, refetches bool) buffer.ID {
	m := a.Buffers
	a.logChange(b, id, lockRecord+a.heapImage(t, a.heapPage(b, t, block)))
	m.UnlockReleaseBuffer(b.Backend, id)
	b.Compute(recheckWork)
	if refetches {
		a.heapFetch(b, t.Tag(block))
	}
	id = m.ReadBuffer(b.Backend, t.Tag(block))
	m.LockBuffer(b.Backend, id, lock.Exclusive)
	return id
}

// ForgetRowLocks drops the locks of b's transaction, which has left the process array.
func (a *Methods) ForgetRowLocks(b *Backend) {
	b.SyncActions()
	for _, name := range b.lockedRows {
		if a.rowLocks[name] == b.Xid {
			delete(a.rowLocks, name)
		}
	}
	b.lockedRows, b.isMultiXactMember = b.lockedRows[:0], false
}

// heapUpdate is the rest of heap_update, for a row on a page that b has locked.
// It releases the page, and reports whether the new version went to another.
func (a *Methods) heapUpdate(b *Backend, t *Table, row, block int64, id buffer.ID, mayBeHOT, takenAsFull bool) (moved bool) {
	m := a.Buffers
	b.Compute(addTupleWork)
	p := a.heapPage(b, t, block)
	t.versions.add(p, b.Xid, row, true)
	hasRoom := int64(p.tuples) < t.capacity
	if hasRoom && !takenAsFull {
		if p.tuples++; !mayBeHOT {
			t.places[row] = place{uint32(block), uint32(block) + 1}
		}
		a.logChange(b, id, samePageRecord+a.heapImage(t, p))
		m.UnlockReleaseBuffer(b.Backend, id)
		return false
	}
	if a.Config.HOT {
		a.logChange(b, id, lockRecord+a.heapImage(t, p))
	}
	m.UnlockBuffer(b.Backend, id)
	newID, newBlock := a.relationGetBufferForTuple(b, t)
	if newBlock < block {
		m.LockBuffer(b.Backend, id, lock.Exclusive)
	} else if newBlock > block { // lower block first, so that two updates cannot deadlock
		m.UnlockBuffer(b.Backend, newID)
		m.LockBuffer(b.Backend, id, lock.Exclusive)
		m.LockBuffer(b.Backend, newID, lock.Exclusive)
	}
	bytes := updateRecord + t.tupleSize() + a.heapImage(t, a.heapPage(b, t, block))
	p = a.heapPage(b, t, newBlock)
	t.versions.add(p, b.Xid, row, false)
	if !hasRoom { // or else a long run would scatter a table that the scenario has described as it is
		t.places[row] = place{uint32(newBlock), uint32(block) + 1}
	} else {
		t.pages[block].tuples++ // pruning will count the old version off
	}
	bytes += a.heapImage(t, p)
	m.MarkBufferDirty(b.Backend, id)
	a.logChange(b, newID, bytes)
	m.SetLSN(b.Backend, id, m.LSN(newID))
	if newBlock != block {
		m.UnlockBuffer(b.Backend, id)
	}
	m.UnlockReleaseBuffer(b.Backend, newID)
	m.ReleaseBuffer(b.Backend, id)
	return true
}

// Insert is heap_insert and the index entries for a group's next row. It returns the row's key.
func (a *Methods) Insert(b *Backend, t *Table, group int64) Key {
	id, block := a.relationGetBufferForTuple(b, t)
	a.Buffers.Examine(b.Backend, id, addTupleWork, tupleLines)
	p := a.heapPage(b, t, block)
	key := Key{group, t.GroupRows + t.inserted[group]}
	t.inserted[group]++
	if t.use.Has(settings.Reading) {
		t.versions.add(p, b.Xid, t.row(key), false)
		t.places[t.row(key)] = place{block: uint32(block)}
	}
	a.logChange(b, id, insertRecord+t.tupleSize()+a.heapImage(t, p))
	a.Buffers.UnlockReleaseBuffer(b.Backend, id)
	a.insertIndexEntries(b, t, key, buffer.NoTag, buffer.NoTag)
	return key
}

// Reinsert is Insert with the key of a row that b's transaction has deleted.
func (a *Methods) Reinsert(b *Backend, t *Table, key Key) {
	id, block := a.relationGetBufferForTuple(b, t)
	a.Buffers.Examine(b.Backend, id, addTupleWork, tupleLines)
	p, row := a.heapPage(b, t, block), t.row(key)
	old := t.placeOf(row).block
	t.versions.add(p, b.Xid, row, false)
	t.places[row] = place{uint32(block), old + 1}
	a.logChange(b, id, insertRecord+t.tupleSize()+a.heapImage(t, p))
	a.Buffers.UnlockReleaseBuffer(b.Backend, id)
	a.insertIndexEntries(b, t, key, t.Tag(int64(old)), buffer.NoTag)
}
