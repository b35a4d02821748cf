package access

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// change is ExecUpdate or ExecDelete, for a row that a scan has found. dead is what fetchRow returned.
func (a *Methods) change(b *Backend, l *Lookup, key Key, dead buffer.Tag) {
	t, change := l.Index.table, l.Change
	if change == NoChange {
		return
	}
	row := t.row(key)
	a.multiXactIDSetOldestMember(b)
	if t.happens(l.AllVisible, b, row) && t.visibilityMap != nil { // visibilitymap_pin
		a.Buffers.ReleaseBuffer(b.Backend, a.Buffers.ReadBuffer(b.Backend, t.visibilityMap.Tag(t.mapPageOf(row/t.rowsPerPage))))
	}
	if change >= LockForUpdate {
		a.heapLockTuple(b, t, row, change)
		return
	}
	refetches := a.Config.UpdateRefetches && change != Delete
	if refetches {
		a.heapFetch(b, t.Tag(int64(t.stalePlaceOf(b, row).block)))
	}
	id, block := a.lockRow(b, t, row, refetches)
	if b.Deadlocked {
		return
	}
	if a.visibilityMapClear(b, t, block, l.AllVisible == 0); change == Delete {
		a.heapDelete(b, t, key, block, id)
		return
	}
	*a.updates++
	switch a.heapUpdate(b, t, row, block, id, a.Config.HOT && change != UpdateIndexed, t.happens(l.NoRoom, b, row)) {
	case heapOnly:
		*a.hotUpdates++
	case newEntries:
		a.retireEntries(b, t, key, block)
		a.insertIndexEntries(b, t, key, newVersion{dead: dead, left: buffer.NoTag, changesKey: change == UpdateIndexed, takesRoom: true})
	case feignedMove:
		a.insertIndexEntries(b, t, key, newVersion{dead: dead, left: t.Tag(block)})
	}
}

// heapDelete is the rest of heap_delete, for a row on a page that b has locked. It releases the page.
func (a *Methods) heapDelete(b *Backend, t *Table, key Key, block int64, id buffer.ID) {
	p := a.heapPage(b, t, block)
	if t.versions.addDelete(p, b.Xid, t.row(key)) {
		t.deadTuples++
		a.retireEntries(b, t, key, block)
	}
	a.logChange(b, id, lockRecord+a.heapImage(t, p))
	a.Buffers.UnlockReleaseBuffer(b.Backend, id)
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

// updated is what an update means for the indexes.
type updated int

const (
	heapOnly updated = iota
	newEntries
	// feignedMove has the steps of a move to another page, for a statement's no_room, and leaves the table's layout as it is.
	feignedMove
)

// heapUpdate is the rest of heap_update, for a row on a page that b has locked. It releases the page.
func (a *Methods) heapUpdate(b *Backend, t *Table, row, block int64, id buffer.ID, mayBeHOT, takenAsFull bool) (outcome updated) {
	m := a.Buffers
	b.Compute(addTupleWork)
	p := a.heapPage(b, t, block)
	hasRoom := t.freeTuples(p) > 0
	if hasRoom && takenAsFull {
		outcome = feignedMove
	} else if !hasRoom || !mayBeHOT {
		outcome = newEntries
	}
	t.versions.add(p, b.Xid, row, true).indexed = outcome == newEntries
	t.deadTuples++
	if hasRoom && !takenAsFull {
		if p.tuples++; !mayBeHOT {
			t.moveRow(row, block, b.Xid)
		}
		a.logChange(b, id, samePageRecord+a.heapImage(t, p))
		m.UnlockReleaseBuffer(b.Backend, id)
		return outcome
	}
	if a.Config.HOT {
		a.logChange(b, id, lockRecord+a.heapImage(t, p))
	}
	m.UnlockBuffer(b.Backend, id)
	newID, newBlock := a.relationGetBufferForTuple(b, t, heapCursor{id, block})
	bytes := updateRecord + t.tupleSize + a.heapImage(t, a.heapPage(b, t, block))
	p = a.heapPage(b, t, newBlock)
	t.versions.add(p, b.Xid, row, false)
	if outcome == newEntries {
		t.moveRow(row, newBlock, b.Xid)
	} else if int64(t.pages[block].tuples) < t.capacity { // others may have filled it meanwhile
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
	return outcome
}
