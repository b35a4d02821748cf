package access

import (
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Change is what a statement does to each row that it finds.
type Change int

// The changes.
const (
	NoChange Change = iota
	Update
	UpdateIndexed // an update that cannot be HOT
	Delete
)

// Find visits the rows with so many consecutive keys. A select always uses the first index.
func (a *Methods) Find(b *Backend, t *Table, first Key, rows int64, change Change) {
	if change != NoChange && t.prefersSeqScan() {
		a.SeqScan(b, t, first, rows, change)
	} else {
		a.indexScan(b, t.Indexes[0], first, rows, change)
	}
}

func (a *Methods) indexScan(b *Backend, index *Index, first Key, rows int64, change Change) {
	m, t := a.Buffers, index.table
	leaf, leafTag := buffer.None, buffer.NoTag
	heap := heapCursor{id: buffer.None}
	for key := first; key.Ordinal < first.Ordinal+rows && !b.Deadlocked; key.Ordinal++ {
		if tag := index.leafOf(key); tag != leafTag {
			if key == first {
				leaf = a.search(b, index, key, lock.Shared)
			} else {
				a.release(b, leaf)
				leaf = a.getBuf(b, tag, lock.Shared)
			}
			m.BufferGetLSNAtomic(b.Backend, leaf)
			if leafTag = tag; a.Config.LeafStaysPinned {
				m.UnlockBuffer(b.Backend, leaf)
			} else {
				m.UnlockReleaseBuffer(b.Backend, leaf)
				leaf = buffer.None
			}
		}
		row := t.row(key)
		at := t.stalePlaceOf(b, row)
		if at.left != 0 {
			b.Stale(func() { t.places[row] = place{block: at.block} }) // killing the old entry is only a hint
			a.indexFetchHeap(b, t, &heap, int64(at.left-1), row)
		}
		a.indexFetchHeap(b, t, &heap, int64(at.block), row)
		b.Compute(tupleWork)
		a.change(b, t, key, change)
	}
	if leaf != buffer.None { // _bt_steppage looks for more matches
		m.LockBuffer(b.Backend, leaf, lock.Shared)
		m.UnlockBuffer(b.Backend, leaf)
	}
	a.release(b, heap.id)
	a.release(b, leaf)
}

// ProbeJoin is get_actual_variable_range for both sides of a join: the planner reads each one's first and last row
// through the index of its joined column. That is inner's key, and outer's second index if it has one.
func (a *Methods) ProbeJoin(b *Backend, outer, inner *Table) {
	for _, index := range [...]*Index{outer.Indexes[min(1, len(outer.Indexes)-1)], inner.Indexes[0]} {
		if t := index.table; t.rows > 0 {
			a.indexScan(b, index, Key{}, 1, NoChange)
			a.indexScan(b, index, Key{t.Groups - 1, t.GroupRows - 1}, 1, NoChange)
		}
	}
}

// heapCursor is the heap page that an index scan keeps pinned.
type heapCursor struct {
	id    buffer.ID
	block int64
}

func (a *Methods) indexFetchHeap(b *Backend, t *Table, at *heapCursor, block, row int64) {
	m := a.Buffers
	if at.id == buffer.None || at.block != block {
		*at = heapCursor{m.ReleaseAndReadBuffer(b.Backend, at.id, t.Tag(block)), block}
		a.heapPagePruneOpt(b, t, block, at.id)
	}
	m.LockBuffer(b.Backend, at.id, lock.Shared)
	m.Examine(b.Backend, at.id, tupleWork, tupleLines)
	if t.changes != nil {
		a.checkVisibility(b, t, block, at.id, row, a.Config.VisibilityProcArray)
	}
	m.UnlockBuffer(b.Backend, at.id)
}

func (a *Methods) release(b *Backend, id buffer.ID) {
	if id != buffer.None {
		a.Buffers.ReleaseBuffer(b.Backend, id)
	}
}

// heapFetch is heap_fetch of a tuple whose visibility has just been tested.
func (a *Methods) heapFetch(b *Backend, tag buffer.Tag) {
	m := a.Buffers
	id := m.ReadBuffer(b.Backend, tag)
	m.LockBuffer(b.Backend, id, lock.Shared)
	m.Examine(b.Backend, id, tupleWork, 1)
	m.UnlockReleaseBuffer(b.Backend, id)
}

// SeqScan reads a whole table. It changes the rows with so many consecutive keys on reaching the first.
func (a *Methods) SeqScan(b *Backend, t *Table, first Key, rows int64, change Change) {
	m := a.Buffers
	b.Sync()
	pages, wanted := t.Pages, int64(-1)
	if rows > 0 {
		wanted = int64(t.placeOf(t.row(first)).block)
	}
	ring := a.ringFor(b, pages)
	for block := int64(0); block < pages && !b.Deadlocked; block++ {
		id := m.ReadBufferWithRing(b.Backend, t.Tag(block), ring)
		a.heapPagePruneOpt(b, t, block, id)
		m.LockBuffer(b.Backend, id, lock.Shared)
		tuples := min(t.rowsPerPage, t.rows-block*t.rowsPerPage)
		if t.changes != nil {
			tuples = int64(a.heapPage(b, t, block).tuples)
			a.checkVisibility(b, t, block, id, everyRow, a.Config.VisibilityProcArray)
		}
		m.Examine(b.Backend, id, sim.Time(tuples)*scanTupleWork/2, scanLines)
		m.UnlockBuffer(b.Backend, id)
		b.Compute(sim.Time(tuples) * scanTupleWork / 2)
		for key := first; block == wanted && key.Ordinal < first.Ordinal+rows && !b.Deadlocked; key.Ordinal++ {
			a.change(b, t, key, change)
		}
		m.ReleaseBuffer(b.Backend, id)
	}
}

// The sizes of a bulk-read ring, in pages.
const (
	basicRing      = 32
	ioCombineLimit = 16
	// otherProcesses is those that share the limit on pins with the connections, at the default settings of 18.
	otherProcesses = 74
)

// ringFor is GetAccessStrategy for a scan of so many pages, or nil if that needs none.
func (a *Methods) ringFor(b *Backend, pages int64) *bufmgr.Ring {
	pool := a.Buffers.Pool.Size()
	if a.Config.BulkReadRing == settings.NoRing || pages <= int64(pool/4) {
		return nil
	}
	size := basicRing
	if a.Config.BulkReadRing == settings.ReadAheadRing {
		size = max(size, min(size+ioCombineLimit*a.Config.EffectiveIOConcurrency, pool/(a.MaxConnections+otherProcesses)))
	}
	b.ring.Reset(min(size, pool/8))
	return &b.ring
}
