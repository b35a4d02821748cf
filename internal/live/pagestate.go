package live

import (
	"cmp"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// A write costs more if it is the first to its page since loading or VACUUM: the page may be full,
// and is marked in the visibility map. The model's own steady state has neither.

// write is an access that changes or locks rows, with how many in the mean transaction.
type write struct {
	*access
	perTransaction float64
	// first is the share of its visits to pages that are the first since the table was vacuumed.
	first float64
}

func (im *importer) judgePageStates(l load, counters *activity) {
	writes := map[*table][]write{}
	for a, times := range l.accesses() {
		if a.action != reading && a.action != inserting && a.changed > 0 {
			writes[a.table] = append(writes[a.table], write{access: a, perTransaction: times * a.changed})
		}
	}
	for _, t := range l.tables() {
		counted := counters.sum(t.oids())
		t.judgeVisibility(writes[t], l.counted/max(counted.Vacuums/float64(t.parts), 1))
		t.judgeRoom(slices.DeleteFunc(writes[t], func(w write) bool { return w.action != updating }), counted)
	}
	for a := range l.accesses() {
		if hundredths(a.noRoom)+hundredths(a.allVisible) > 0 {
			im.note("no_room and all_visible describe the time that the server's counters cover. They fall as a freshly loaded or vacuumed table is written; delete them for the state after a long run.")
		}
	}
}

func (w write) isLock() bool { return w.action == lockingForUpdate || w.action == lockingKey }

// pagesPerRow is below 1 if neighbouring rows are changed together.
func (w write) pagesPerRow() float64 {
	if each := w.changed / max(w.probes, 1e-9); each > 1 && (w.index == nil || !w.table.isScattered(w.index)) {
		return w.table.pagesInOrder(each) / each
	}
	return 1
}

// judgeVisibility takes so many transactions to pass between two vacuums.
func (t *table) judgeVisibility(writes []write, transactions float64) {
	var visits, apart float64
	for i := range writes {
		w := &writes[i]
		if own := float64(w.perTransaction * w.pagesPerRow() * transactions); !w.isLock() && own >= 1 {
			w.first = w.pagesReachedBy(own) / own
			visits, apart = visits+own, apart+float64(w.first*own)
		}
	}
	together := min(apart, reached(t.pages, visits))
	for i := range writes {
		w := &writes[i]
		if w.first *= together / max(apart, 1); w.isLock() && transactions > 0 { // a lock leaves the mark as it is
			w.first = 1 - together/max(t.pages, 1)
		}
		w.allVisible = w.first * w.pagesPerRow() * (1 - t.unvacuumed)
	}
}

// judgeRoom shares the updates that were not HOT, and changed no index, among those that are the first to their pages.
func (t *table) judgeRoom(updates []write, counted relationCounters) {
	const fewestUpdates, nearlyAll, fullPages = 100, 0.9, 100
	var all, indexed, firsts float64
	for _, w := range updates {
		if all += w.perTransaction; w.changesIndex {
			indexed += w.perTransaction
		}
	}
	if counted.Updated < fewestUpdates {
		return
	}
	notHOT := float64(all * (1 - counted.HOTUpdated/counted.Updated))
	if notHOT < indexed/2 { // the indexed columns are mostly set to the values that they had
		indexed = 0
	}
	for _, w := range updates {
		if w.changesIndex = w.changesIndex && indexed > 0; !w.changesIndex {
			firsts += float64(w.perTransaction * w.first)
		}
	}
	for _, w := range updates {
		switch moved := notHOT - indexed; {
		case indexed < nearlyAll*all && moved <= firsts:
			w.noRoom = w.first * moved / max(firsts, 1e-9)
		case indexed < nearlyAll*all:
			w.noRoom = w.first + (1-w.first)*(moved-firsts)/(all-indexed-firsts)
		case cmp.Or(t.Fillfactor, fullPages) == fullPages:
			w.noRoom = w.first
		}
	}
}

// reached returns how many of some pages get at least one of so many even draws.
func reached(pages, draws float64) float64 { return max(pages, 1) * -math.Expm1(-draws/max(pages, 1)) }

// pagesReachedBy cuts the keys into bands that are drawn equally often, and takes the draws to be even within each.
func (a *access) pagesReachedBy(draws float64) (pages float64) {
	const bands = 20
	k, keys := a.key, max(a.key.count, 1)
	if k.count == 0 {
		keys = a.table.rows
	}
	rows, rowsPerPage := min(k.among*a.table.rows, keys*max(a.rows/max(a.probes, 1), 1)), a.table.rowsPerPage()
	if k.scatter || a.index != nil && a.table.isScattered(a.index) || rows < k.among*a.table.rows/2 {
		rowsPerPage = 1
	}
	for band := range bands {
		share := (pgscript.RankAt(k.Distribution, float64(band+1)/bands, keys) - pgscript.RankAt(k.Distribution, float64(band)/bands, keys)) / keys
		pages += float64(reached(min(share, 1)*rows/rowsPerPage, draws/bands))
	}
	return pages
}
