package access

import (
	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/internal/postgres/slru"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// everyRow asks for all tuples of a page.
const everyRow = -1

// checkVisibility is HeapTupleSatisfiesVisibility for a row's tuples on a page
// that b has locked. It looks up each xid that has no hint bit yet. Whether one
// is still running is asked of the process array or, for free, of the snapshot.
func (a *Methods) checkVisibility(b *Backend, t *Table, block int64, id buffer.ID, row int64, askProcArray bool) {
	hinted := false
	if len(t.hinted) > 0 {
		first, end := block*t.rowsPerPage, min((block+1)*t.rowsPerPage, t.rows)
		if row != everyRow {
			first, end = max(first, row), min(end, row+1)
		}
		b.Sync()
		for loaded := first; loaded < end; loaded++ {
			word, bit := &t.hinted[loaded/64], uint64(1)<<(loaded%64)
			if *word&bit == 0 && a.mayHint(b, id, procarray.Xid(firstNormalXid+loaded*t.spec.XidsPerRow)) {
				*word, hinted = *word|bit, true
			}
		}
	}
	// The list changes only under an exclusive lock.
	for i := a.heapPage(b, t, block).newest; i != 0; i = a.versions.all[i].older {
		v := a.versions.all[i]
		if v.hinted || v.xid == b.Xid || row != everyRow && v.row != uint8(row) {
			continue
		}
		var running bool
		if askProcArray {
			running = a.Procs.TransactionIDIsInProgress(b.Task, v.xid)
		} else {
			running = a.Procs.Runner(v.xid) != nil
		}
		if !running && a.mayHint(b, id, v.xid) {
			a.versions.all[i].hinted, hinted = true, true
		}
	}
	if hinted {
		a.Buffers.MarkBufferDirtyHint(b.Backend, id)
	}
}

// mayHint is TransactionIdDidCommit and the test in SetHintBits: a hint must
// not be able to reach the disk before an asynchronous commit's record does.
func (a *Methods) mayHint(b *Backend, id buffer.ID, xid procarray.Xid) bool {
	commit := a.CLOG.Status(b.Task, slru.Xid(xid))
	b.Sync()
	return a.Log.Flushed(commit) || a.Buffers.LSN(id) >= commit
}

// minFreePercent is the free space below which any page is worth pruning.
const minFreePercent = 10

// heapPagePruneOpt is heap_page_prune_opt: it removes the dead tuples of a
// pinned page that is nearly full, unless that would mean waiting.
func (a *Methods) heapPagePruneOpt(b *Backend, t *Table, block int64, id buffer.ID) {
	if t.changes == nil || !a.Config.HOT {
		return
	}
	p := a.heapPage(b, t, block)
	nearlyFull := 100*(t.capacity-int64(p.tuples)) < t.capacity*int64(max(minFreePercent, 100-t.spec.Fillfactor))
	if !nearlyFull || !a.isPrunable(p) || !a.Buffers.ConditionalLockBufferForCleanup(b.Backend, id) {
		return
	}
	a.checkVisibility(b, t, block, id, everyRow, true)
	p = a.heapPage(b, t, block)
	work, removed := sim.Time(p.tuples)*pruneTupleWork, 0
	for link := &p.newest; *link != 0; {
		i, v := *link, &a.versions.all[*link]
		dead := v.kills && a.Procs.IsOlderThanAllSnapshots(v.xid)
		if dead {
			removed++
		}
		if dead || v.hinted && !v.kills {
			*link, v.older, a.versions.free = v.older, a.versions.free, i
		} else {
			link = &v.older
		}
	}
	if removed > 0 {
		p.tuples -= min(uint16(removed), p.tuples) // a row can be deleted twice
		bytes := pruneRecord + 2*removed + a.heapImage(t, p)
		a.Buffers.Examine(b.Backend, id, work, scanLines)
		a.logChange(b, id, bytes)
	}
	a.Buffers.UnlockBuffer(b.Backend, id)
}

// isPrunable is PageIsPrunable.
func (a *Methods) isPrunable(p *page) bool {
	var pruneXid procarray.Xid
	for i := p.newest; i != 0; i = a.versions.all[i].older {
		if v := &a.versions.all[i]; v.kills && (pruneXid == 0 || v.xid < pruneXid) {
			pruneXid = v.xid
		}
	}
	return pruneXid != 0 && a.Procs.IsOlderThanAllSnapshots(pruneXid)
}
