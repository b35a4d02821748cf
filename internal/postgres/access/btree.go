package access

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// search is _bt_search. It returns the leaf of a key, pinned and locked.
func (a *Methods) search(b *Backend, index *Index, key Key, mode lock.Mode) buffer.ID {
	id := a.getRoot(b, index.treeOf(key))
	for depth, above := 1, index.levelsAbove(key); depth <= above; depth++ {
		a.binarySearch(b, id, lock.Shared)
		id = a.Buffers.UnlockReleaseAndReadBuffer(b.Backend, id, index.onPathTo(key, depth)) // _bt_relandgetbuf
	}
	a.binarySearch(b, id, mode)
	return id
}

// binarySearch locks a pinned page, and finds a key's place on it.
func (a *Methods) binarySearch(b *Backend, id buffer.ID, mode lock.Mode) {
	a.Buffers.LockBuffer(b.Backend, id, mode)
	a.Buffers.Examine(b.Backend, id, binarySearchWork, binarySearchLines)
}

// getBuf is _bt_getbuf, and a search of the page.
func (a *Methods) getBuf(b *Backend, page buffer.Tag, mode lock.Mode) buffer.ID {
	id := a.Buffers.ReadBuffer(b.Backend, page)
	a.binarySearch(b, id, mode)
	return id
}

// leafFill is how full a leaf is, in percent.
const leafFill = 90

// insertIndexEntries is ExecInsertIndexTuples. old is the page that an updated
// row has left, or NoTag for a new row, and dead that of an older entry which the scan has yet to kill.
// Dead entries make room for an updated row's, so only new rows split leaves. A scattered index is on
// a column that has nothing to do with the key.
func (a *Methods) insertIndexEntries(b *Backend, t *Table, key Key, old, dead buffer.Tag) {
	m := a.Buffers
	for n, index := range t.Indexes {
		if old == buffer.NoTag && (key.Ordinal-t.GroupRows)%index.keysPerLeaf == 0 {
			a.split(b, index, key)
		}
		at, isNew := index.EntryOf(key), old == buffer.NoTag
		if isNew && index.spreadsNewKeys() || !isNew && index.scattered && key.Ordinal >= t.GroupRows { // a new row's entry can go to any leaf
			first, end := t.neighbours(key)
			if present := t.RowsIn(b, key.Group); index.newKeys != settings.RandomKeys || end == first {
				end = present
			}
			at.Ordinal = first + int64(sim.Mix(uint64(t.row(key))<<5^uint64(n))%uint64(end-first))
		}
		leaf := a.searchForInsert(b, index, at, isNew && index.newKeys == settings.HighestKeys)
		for _, duplicate := range [...]buffer.Tag{dead, old} {
			if n == 0 && duplicate != buffer.NoTag {
				a.heapFetch(b, duplicate) // _bt_check_unique
			}
		}
		b.Compute(addTupleWork)
		p := a.pageOf(b, index.Relation, index.leafOf(at).Block())
		p.known = true
		a.logChange(b, leaf, indexInsertRecord+a.imageOf(p, leafFill, 100))
		m.UnlockReleaseBuffer(b.Backend, leaf)
	}
}

func (x *Index) spreadsNewKeys() bool {
	return x.newKeys == settings.RandomKeys || x.scattered && x.newKeys != settings.KeysAtEnd && x.newKeys != settings.HighestKeys
}

// fastpathMinLevel is BTREE_FASTPATH_MIN_LEVEL.
const fastpathMinLevel = 2

// searchForInsert is _bt_search_insert: a backend remembers the last leaf of a tall tree.
func (a *Methods) searchForInsert(b *Backend, index *Index, key Key, isHighest bool) buffer.ID {
	if isHighest && a.Config.BtreeFastpath && index.table.Groups == 1 && index.leafDepth() >= fastpathMinLevel {
		return a.getBuf(b, index.leafOf(key), lock.Exclusive)
	}
	return a.search(b, index, key, lock.Exclusive)
}

// split is _bt_split at the end of a group: it adds the leaf for a key, and a downlink to that.
func (a *Methods) split(b *Backend, index *Index, key Key) {
	m, tag := a.Buffers, index.leafOf(key)
	a.Locks.LockRelationForExtension(b.Task, index.Number)
	index.Pages = max(index.Pages, tag.Block()+1)
	leaf := a.extend(b, tag)
	a.Locks.UnlockRelationForExtension(b.Task, index.Number)
	m.LockBuffer(b.Backend, leaf, lock.Exclusive)
	a.logChange(b, leaf, int(settings.PageSize)*(100-leafFill)/100)
	m.UnlockReleaseBuffer(b.Backend, leaf)

	parent := a.getBuf(b, index.pageAt(index.levelsAbove(key)-1, key), lock.Exclusive)
	a.logChange(b, parent, indexInsertRecord)
	m.UnlockReleaseBuffer(b.Backend, parent)
}
