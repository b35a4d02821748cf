package access

import (
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Methods are the access methods of one server.
type Methods struct {
	Buffers *bufmgr.Manager
	Config  *settings.Postgres
}

// Estimates of the work on a page, and of the cache lines that it reads there.
const (
	binarySearchWork  = 120 * sim.Nanosecond
	binarySearchLines = 8
	tupleWork         = 50 * sim.Nanosecond
	tupleLines        = 3
)

// search is _bt_search. It returns the leaf of a key, pinned and share-locked.
// Each page is released before the next is read.
func (a *Methods) search(b *bufmgr.Backend, index *Index, key int64) buffer.ID {
	m, id := a.Buffers, buffer.None
	if !a.Config.MetapageCache {
		id = m.ReadBuffer(b, index.Tag(0))
		m.LockBuffer(b, id, lock.Shared)
		m.Examine(b, id, tupleWork, 1)
	}
	for _, level := range index.levels {
		if id == buffer.None {
			id = m.ReadBuffer(b, index.pageAt(level, key))
		} else {
			m.UnlockBuffer(b, id)
			id = m.ReleaseAndReadBuffer(b, id, index.pageAt(level, key))
		}
		m.LockBuffer(b, id, lock.Shared)
		m.Examine(b, id, binarySearchWork, binarySearchLines)
	}
	return id
}

// Fetch reads a row through its table's first index.
func (a *Methods) Fetch(b *bufmgr.Backend, table *Table, row int64) {
	m := a.Buffers
	leaf := a.search(b, table.Indexes[0], row)
	if a.Config.LeafStaysPinned {
		m.UnlockBuffer(b, leaf)
		defer m.ReleaseBuffer(b, leaf)
	} else {
		m.UnlockReleaseBuffer(b, leaf)
	}
	id := m.ReadBuffer(b, table.Tag(row/table.rowsPerPage))
	m.LockBuffer(b, id, lock.Shared)
	m.Examine(b, id, tupleWork, tupleLines)
	m.UnlockBuffer(b, id)
	b.Compute(tupleWork)
	m.ReleaseBuffer(b, id)
}

// Prewarm is pg_prewarm: it reads each of a relation's blocks.
func (a *Methods) Prewarm(b *bufmgr.Backend, r *Relation) {
	for block := range r.Pages {
		a.Buffers.ReleaseBuffer(b, a.Buffers.ReadBuffer(b, r.Tag(block)))
	}
}
