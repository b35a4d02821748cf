package access

import (
	"math/bits"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// leafFill is how full a leaf is at first, in percent.
const leafFill = 90

const leafBytes = int64(settings.PageSize) * leafFill / 100

// newVersion describes a row that gets new index entries.
type newVersion struct {
	isNewRow bool
	// dead is the page of an entry that the scan has yet to kill, and left that of one which the model does not keep. Either can be NoTag.
	dead, left buffer.Tag
	// changesKey says that the column of the table's last index has changed.
	changesKey bool
	takesRoom  bool // beside the row's old entries
}

var newRow = newVersion{isNewRow: true}

// insertIndexEntries is ExecInsertIndexTuples.
func (a *Methods) insertIndexEntries(b *Backend, t *Table, key Key, version newVersion) {
	for n, index := range t.Indexes {
		beginsLeaf := version.isNewRow && (key.Ordinal-t.GroupRows)%index.keysPerLeaf == 0
		if beginsLeaf {
			a.split(b, index, key, index.leafOf(key), 100-leafFill)
		}
		at := a.entryOf(b, t, n, key, version.isNewRow)
		var leaf buffer.ID
		if version.isNewRow && a.hasFastpath(index) {
			leaf = a.searchInsert(b, index, at, b.lastLeaf(t, n), beginsLeaf)
		} else {
			leaf = a.search(b, index, at, lock.Exclusive)
		}
		page := a.Buffers.Pool.StaleHeader(leaf).Tag
		if n == 0 && !version.isNewRow {
			a.checkUnique(b, index, at, t.row(key), version)
		}
		full := version.takesRoom && !a.findRoom(b, index, at, leaf, t.row(key), !version.changesKey || n < len(t.Indexes)-1)
		b.Compute(addTupleWork)
		a.logLeaf(b, index, page.Block(), leaf, indexInsertRecord)
		a.Buffers.UnlockReleaseBuffer(b.Backend, leaf)
		if name := index.leafNameOf(at); full {
			index.splits[name]++
			a.split(b, index, at, index.Tag(index.blockOfLeaf(leafPart{name, index.splits[name]})), 50)
		}
	}
}

func (a *Methods) logLeaf(b *Backend, index *Index, block int64, id buffer.ID, bytes int) {
	p := a.pageOf(b, index.Relation, block)
	p.known = true
	a.logChange(b, id, bytes+a.imageOf(p, int(leafBytes)))
}

// entryOf returns the place of a row's entry in a table's nth index. A scattered index is on a column that has nothing to do with the key.
func (a *Methods) entryOf(b *Backend, t *Table, n int, key Key, isNewRow bool) Key {
	index := t.Indexes[n]
	at := index.EntryOf(key)
	if isNewRow && index.spreadsNewKeys() || !isNewRow && index.scattered && key.Ordinal >= t.GroupRows { // a new row's entry can go to any leaf
		first, end := t.neighbours(key)
		if present := t.RowsIn(b, key.Group); index.newKeys != settings.RandomKeys || end == first {
			end = present
		}
		at.Ordinal = first + int64(sim.Mix(uint64(t.row(key))<<5^uint64(n))%uint64(end-first))
	}
	return at
}

func (x *Index) spreadsNewKeys() bool {
	return x.newKeys == settings.RandomKeys || x.scattered && x.newKeys != settings.KeysAtEnd && x.newKeys != settings.HighestKeys
}

// checkUnique is _bt_check_unique: it looks in the heap at each entry of the key that is not marked dead.
func (a *Methods) checkUnique(b *Backend, index *Index, entry Key, row int64, version newVersion) {
	t := index.table
	for _, duplicate := range [...]buffer.Tag{version.dead, version.left} {
		if duplicate != buffer.NoTag {
			a.heapFetch(b, duplicate)
		}
	}
	a.listOldEntries(b, index, entry, row, false)
	for _, old := range b.oldEntries {
		a.heapFetchChain(b, t.Tag(int64(old.block)), int(old.links))
	}
}

// retireEntries notes that a row's entries now lead to a version, on some page, that b's transaction has ended.
func (a *Methods) retireEntries(b *Backend, t *Table, key Key, block int64) {
	for n, index := range t.Indexes {
		name := index.leafNameOf(a.entryOf(b, t, n, key, false))
		b.Stale(func() { // the leaf itself does not change
			l := index.leafState(name)
			if l.ripen(a.Procs.BeforeStaleHorizon); l.young == 0 {
				l.youngSince = b.Xid
			}
			l.dead, l.young, l.youngSince = l.dead+1, l.young+1, min(l.youngSince, b.Xid)
			if t.isStray(t.row(key), block) {
				l.strays++
			}
			index.leaves[name] = l
		})
	}
}

// The bytes that a key's second and later entries take in a posting list, and the size of the record that deletes entries.
const (
	secondInPostingList = 16
	laterInPostingList  = 6
	indexDeleteRecord   = 56 // and 2 for each entry
)

// findRoom counts a new version's entry on a leaf that b has locked, and reports false if the leaf must split.
func (a *Methods) findRoom(b *Backend, index *Index, entry Key, id buffer.ID, row int64, sameKey bool) bool {
	t, name := index.table, index.leafNameOf(entry)
	b.SyncActions()
	l := index.leafState(name)
	if l.surplus++; sameKey && a.Config.BtreeDeduplication {
		takes := int32(secondInPostingList)
		if left := t.placeOf(row).left; left != 0 && t.oldEntries.at(left).next != 0 {
			takes = laterInPostingList
		}
		l.savable += max(index.entrySize()-takes, 0)
	}
	index.leaves[name] = l
	return !index.overflows(name, l) || a.deleteOrDedupOnePage(b, index, entry, id, sameKey)
}

// enoughFreed is the room, in bytes, that spares a leaf deduplication.
const enoughFreed = int32(settings.PageSize / 24)

// deleteOrDedupOnePage is _bt_delete_or_dedup_one_page. It reports whether the leaf then has room.
func (a *Methods) deleteOrDedupOnePage(b *Backend, index *Index, entry Key, id buffer.ID, sameKey bool) bool {
	name, block := index.leafNameOf(entry), a.Buffers.Pool.StaleHeader(id).Tag.Block()
	l, removed := index.leafState(name), int32(0)
	looksInHeap := a.Config.BtreeDeletion == settings.BottomUpDeletion && (sameKey || l.killed > 0)
	if looksInHeap {
		removed = l.bottomUpDelete(a.Procs.StaleHorizon())
	} else if a.Config.BtreeDeletion == settings.SimpleDeletion {
		removed = l.killed
		l.remove(removed)
	}
	merges := l.savable > 0 && removed*index.entrySize() < enoughFreed
	if merges {
		l.saved, l.savable = l.saved+l.savable, 0
	}
	if index.leaves[name] = l; looksInHeap {
		a.heapIndexDeleteTuples(b, index, entry, removed)
	}
	if removed > 0 {
		a.logLeaf(b, index, block, id, indexDeleteRecord+2*int(removed))
	}
	if merges {
		a.logLeaf(b, index, block, id, indexDeleteRecord)
	}
	return !index.overflows(name, l)
}

func (x *Index) entrySize() int32 {
	return int32(leafBytes / x.keysPerLeaf)
}

// overflows reports whether a leaf has too many entries. Its parts fill alike, so they all split at about the same time.
func (x *Index) overflows(name leafName, l leaf) bool {
	parts := int64(1) << (bits.Len64(uint64(1+x.splits[name])) - 1)
	entries := int64(x.firstEntries(name) + l.surplus - l.saved/x.entrySize())
	return entries*leafFill > parts*x.keysPerLeaf*100
}

// heapIndexDeleteTuples visits the heap pages to which some of a leaf's entries lead, to see whether they are dead.
func (a *Methods) heapIndexDeleteTuples(b *Backend, index *Index, entry Key, entries int32) {
	m, t, pages := a.Buffers, index.table, int64(max(entries, 1))
	if !index.scattered {
		pages = min(pages, settings.DivideUp(int64(index.firstEntries(index.leafNameOf(entry))), t.rowsPerPage)+1)
	}
	keys := min(index.keysPerLeaf, entry.Ordinal+1)
	for n := range pages {
		row := t.row(index.rowAt(Key{entry.Group, entry.Ordinal - n*keys/pages}))
		block := int64(t.stalePlaceOf(b, row).block)
		if !index.scattered { // the leaf leads to all of the page's rows
			row = everyRow
		}
		id := m.ReadBuffer(b.Backend, t.Tag(block))
		m.LockBuffer(b.Backend, id, lock.Shared)
		m.Examine(b.Backend, id, tupleWork, 1)
		a.checkVisibility(b, t, block, id, row, true)
		m.UnlockReleaseBuffer(b.Backend, id)
	}
}

// split is _bt_split: it adds a leaf that is full to some percent, and a downlink to that above a key.
func (a *Methods) split(b *Backend, index *Index, key Key, page buffer.Tag, percent int) {
	m := a.Buffers
	a.Locks.LockRelationForExtension(b.Task, index.Number)
	leaf := a.extend(b, page)
	a.Locks.UnlockRelationForExtension(b.Task, index.Number)
	m.LockBuffer(b.Backend, leaf, lock.Exclusive)
	a.logChange(b, leaf, int(settings.PageSize)*percent/100)
	m.UnlockReleaseBuffer(b.Backend, leaf)
	if above := index.levelsAbove(key); above > 0 {
		parent := a.getBuf(b, index.pageAt(above-1, key), lock.Exclusive)
		a.logChange(b, parent, indexInsertRecord)
		m.UnlockReleaseBuffer(b.Backend, parent)
	}
}
