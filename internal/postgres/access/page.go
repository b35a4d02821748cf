package access

import (
	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/internal/settings"
)

// page is all that is kept of a page's contents. Of an index page, only changedAt is used.
type page struct {
	// changedAt was the next xid when the page was last logged. It stands for the page's LSN.
	changedAt procarray.Xid
	// pruneXid is pd_prune_xid: the oldest xid that has left a tuple to prune, or 0.
	pruneXid  procarray.Xid
	chunk     uint32 // where its versions start, among its table's
	versions  uint16 // how many it has
	order     uint8  // of the chunk's size
	known     bool   // if not, it is still as the run found it
	allHinted bool   // spares a search of its versions
	tuples    uint16 // live or not
	// stubs is its dead line pointers: pruning leaves one for each index entry, and only VACUUM frees them.
	stubs uint16
}

const maxHeapTuplesPerPage = 291

// freeTuples is PageGetHeapFreeSpace, in tuples. A full page is taken to have half a tuple's room left over.
func (t *Table) freeTuples(p *page) int64 {
	if p.stubs == 0 {
		return t.capacity - int64(p.tuples)
	}
	stubs, size := int64(p.stubs), int64(t.tupleSize)
	return min(t.capacity-(stubs*settings.LinePointerSize+size/2)/size, max(maxHeapTuplesPerPage, t.capacity)-stubs) - int64(p.tuples)
}

// setPrunable is PageSetPrunable.
func (p *page) setPrunable(xid procarray.Xid) {
	if p.pruneXid == 0 || xid < p.pruneXid {
		p.pruneXid = xid
	}
}

// frozenXid is older than any snapshot.
const frozenXid = 2

// pageOf returns the state of a page that b has locked, which is good until b next pauses.
func (a *Methods) pageOf(b *Backend, r *Relation, block int64) *page {
	b.SyncActions()
	return a.pageAt(r, block)
}

// pageAt returns a page's state, with no pause.
func (a *Methods) pageAt(r *Relation, block int64) *page {
	for int64(len(r.pages)) <= block {
		r.pages = append(r.pages, page{known: true, changedAt: a.Procs.StaleNextXid()})
	}
	p := &r.pages[block]
	if !p.known {
		p.changedAt = a.changeBeforeRun(r, block)
	}
	return p
}

// heapPage is pageOf for a table.
func (a *Methods) heapPage(b *Backend, t *Table, block int64) *page {
	b.SyncActions()
	return a.heapPageAt(t, block)
}

// heapPageAt is pageAt for a table. It works out what a page held when the run began.
func (a *Methods) heapPageAt(t *Table, block int64) *page {
	p := a.pageAt(t.Relation, block)
	if p.known {
		return p
	}
	rows := min(t.rows-block*t.rowsPerPage, t.rowsPerPage)
	if share := t.spec.DeadRows; share > 0 {
		for range min(int64(float64(share*float64(rows))+draw(t.Tag(block), 3)), rows) {
			t.versions.add(p, frozenXid, block*t.rowsPerPage, true).indexed = true
		}
	} else if t.prunableShare > 0 {
		rows = min(rows, t.capacity-1) // a full page's first update moved a row away
		if draw(t.Tag(block), 1) < t.prunableShare {
			t.versions.add(p, p.changedAt, block*t.rowsPerPage, true)
			rows++
			t.deadTuples++
		}
	}
	p.known, p.tuples = true, uint16(rows)
	return p
}
