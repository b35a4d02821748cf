package access

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// Insert is ExecInsert of a group's next row. It returns the row's key.
func (a *Methods) Insert(b *Backend, t *Table, group int64) Key {
	key := a.heapInsert(b, t, group, nil)
	a.insertIndexEntries(b, t, key, newRow)
	return key
}

func (a *Methods) heapInsert(b *Backend, t *Table, group int64, bulk *bulkInsertState) Key {
	id, block := a.relationGetBufferForTuples(b, t, bulk, 1, noOtherPage)
	a.Buffers.Examine(b.Backend, id, addTupleWork, tupleLines)
	p := a.heapPage(b, t, block)
	p.tuples++
	key := t.placeNewRow(b, group, p, block)
	a.logChange(b, id, insertRecord+t.tupleSize+a.heapImage(t, p))
	a.Buffers.UnlockReleaseBuffer(b.Backend, id)
	return key
}

// takeKeys counts so many new rows of a group, and returns the key of the last.
func (t *Table) takeKeys(group, rows int64) Key {
	t.inserted[group] += rows
	return Key{group, t.GroupRows + t.inserted[group] - 1}
}

// placeNewRow returns the key of a row that b has put on a page. The row's place is kept only if something may look for it.
func (t *Table) placeNewRow(b *Backend, group int64, p *page, block int64) Key {
	key := t.takeKeys(group, 1)
	if t.use.Has(settings.Reading) {
		t.versions.add(p, b.Xid, t.row(key), false)
		t.places[t.row(key)] = place{block: uint32(block)}
	}
	return key
}

// Reinsert is Insert with the key of a row that b's transaction has deleted.
func (a *Methods) Reinsert(b *Backend, t *Table, key Key) {
	id, block := a.relationGetBufferForTuple(b, t, noOtherPage)
	a.Buffers.Examine(b.Backend, id, addTupleWork, tupleLines)
	p, row := a.heapPage(b, t, block), t.row(key)
	t.versions.add(p, b.Xid, row, false)
	t.moveRow(row, block, b.Xid)
	a.logChange(b, id, insertRecord+t.tupleSize+a.heapImage(t, p))
	a.Buffers.UnlockReleaseBuffer(b.Backend, id)
	a.insertIndexEntries(b, t, key, newVersion{dead: buffer.NoTag, left: buffer.NoTag, takesRoom: true})
}
