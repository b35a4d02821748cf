package access

import (
	"maps"

	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// page is all that is kept of a page's contents. Of an index page, only changedAt is used.
type page struct {
	// changedAt was the next xid when the page was last logged. It stands for the page's LSN.
	changedAt procarray.Xid
	newest    versionID // the head of its list
	tuples    uint16    // live or not
	known     bool      // if not, it is still as the run found it
}

// version is what a transaction did to a row on a page, until the page is pruned.
type version struct {
	xid     procarray.Xid
	older   versionID
	row     uint8 // the low bits of its number
	kills   bool  // it left a tuple that pruning can remove
	hinted  bool
	deletes bool
}

// versionID is an index into versions.all, where 0 is none.
type versionID int32

// versions holds the lists of all pages. Appending moves them, so no pointer into it outlives a pause.
type versions struct {
	all  []version
	free versionID
}

func (v *versions) add(p *page, xid procarray.Xid, row int64, kills bool) {
	id := v.free
	if id == 0 {
		id, v.all = versionID(len(v.all)), append(v.all, version{})
	}
	v.free = v.all[id].older
	v.all[id], p.newest = version{xid: xid, older: p.newest, row: uint8(row), kills: kills}, id
}

// addDelete is add for a delete. The model lets a row be deleted again, which only replaces its xid.
func (v *versions) addDelete(p *page, xid procarray.Xid, row int64) {
	for i := p.newest; i != 0; i = v.all[i].older {
		if earlier := &v.all[i]; earlier.deletes && earlier.row == uint8(row) {
			earlier.xid, earlier.hinted = xid, false
			return
		}
	}
	v.add(p, xid, row, true)
	v.all[p.newest].deletes = true
}

// changes is how a table differs from when it was loaded.
type changes struct {
	inserted []int64         // by group
	places   map[int64]place // of the rows that have moved or been inserted
	hinted   []uint64        // a bit for each loaded row; empty if all have their hints
	// prunableShare is the chance, in the steady state, that a page's last visitor left a dead tuple.
	prunableShare float64
}

type place struct {
	block uint32
	// left is one more than the block that the row last moved from, until someone finds its old index entry dead.
	left uint32
}

// TrackChanges sets up the state of the tables that change, for a run whose first xid is given.
func (a *Methods) TrackChanges(s *shmem.Shmem, start settings.Start, firstXid procarray.Xid) {
	a.firstXid, a.rowLocks, a.versions.all = firstXid, map[rowID]procarray.Xid{}, make([]version, 1)
	if start != settings.Steady {
		a.RedoXid = firstXid
	}
	a.images, a.updates, a.hotUpdates = s.Counter("wal_fpi"), s.Counter("updates"), s.Counter("hot_updates")
	sim.KeepSlice(&s.State, &a.versions.all)
	sim.Keep(&s.State, &a.versions.free)
	for _, t := range a.Catalog.Tables {
		unhinted := t.spec.XidsPerRow > 0 && start != settings.Steady
		if !unhinted && !t.use.Has(settings.Update, settings.Insert, settings.Delete) {
			continue
		}
		t.changes = &changes{inserted: make([]int64, t.Groups), places: map[int64]place{}}
		if unhinted {
			t.hinted = make([]uint64, t.rows/64+1)
		}
		if t.meanAge > 0 && a.Config.HOT {
			t.prunableShare = t.use.Changes / max(t.use.Visits, t.use.Changes)
		}
		sim.KeepSlice(&s.State, &t.inserted)
		sim.KeepSlice(&s.State, &t.hinted)
		sim.KeepWith(&s.State, &t.places, maps.Clone)
		for _, r := range a.Catalog.Relations[t.Number:][:1+len(t.Indexes)] {
			r.pages = make([]page, r.Pages)
			sim.KeepSlice(&s.State, &r.pages)
			sim.Keep(&s.State, &r.Pages)
		}
	}
}

// pageOf returns a page's state, which is good until b next pauses.
func (a *Methods) pageOf(b *Backend, r *Relation, block int64) *page {
	b.Sync()
	for int64(len(r.pages)) <= block {
		r.pages = append(r.pages, page{known: true, changedAt: a.Procs.NextXid()})
	}
	p := &r.pages[block]
	if !p.known {
		p.changedAt = a.changeBeforeRun(r, block)
	}
	return p
}

// heapPage is pageOf for a table. It works out what a page held when the run began.
func (a *Methods) heapPage(b *Backend, t *Table, block int64) *page {
	p := a.pageOf(b, t.Relation, block)
	if p.known {
		return p
	}
	rows := min(t.rows-block*t.rowsPerPage, t.rowsPerPage)
	if t.prunableShare > 0 {
		rows = min(rows, t.capacity-1) // a full page's first update moved a row away
		if draw(t.Tag(block), 1) < t.prunableShare {
			a.versions.add(p, p.changedAt, block*t.rowsPerPage, true)
			rows++
		}
	}
	p.known, p.tuples = true, uint16(rows)
	return p
}

// placeOf returns where a row is.
func (t *Table) placeOf(b *Backend, row int64) place {
	if t.changes != nil {
		b.Sync()
		if at, moved := t.places[row]; moved {
			return at
		}
	}
	return place{block: uint32(row / t.rowsPerPage)}
}

// RowsIn returns the rows of a group, with those inserted.
func (t *Table) RowsIn(b *Backend, group int64) int64 {
	if t.changes == nil {
		return t.GroupRows
	}
	b.Sync()
	return t.GroupRows + t.inserted[group]
}

// StateSize estimates the bytes that are kept for a workload's changes.
func StateSize(setup *settings.Setup) (size settings.Bytes) {
	w := &setup.Workload
	// An index has up to a quarter as many pages as its heap.
	perHeapPage, perIndex := 12, 3
	if setup.Postgres.HOT {
		perHeapPage += 15 // the version that awaits pruning, with room to grow
	}
	for i := range w.Tables {
		t := &w.Tables[i]
		if use := w.UseOf(t); t.XidsPerRow > 0 || use.Has(settings.Update, settings.Insert, settings.Delete) {
			size += settings.Bytes(t.HeapPages(w.Scale)*int64(perHeapPage+t.Indexes*perIndex) + min(t.XidsPerRow, 1)*t.RowCount(w.Scale)/8)
		}
	}
	if size > 0 {
		// Rows move and are added during warm-up, which runs about one transaction for each buffer.
		const perRow = 60
		size += perRow * settings.Bytes(max(min(setup.Postgres.SharedBuffers, w.DataPages()), 500_000))
	}
	return size
}
