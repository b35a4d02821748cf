package settings

import (
	"iter"
	"slices"
	"strings"
)

// DownlinksPerPage is how many children an inner B-tree page has after CREATE INDEX.
const DownlinksPerPage = 284

func divideUp(n, by int64) int64 { return (n + by - 1) / by }

// RowCount returns the table's rows at a scale.
func (t *Table) RowCount(scale int) int64 { return t.Rows + t.RowsPerScale*int64(scale) }

// HeapPages returns the size of the table after loading.
func (t *Table) HeapPages(scale int) int64 { return divideUp(t.RowCount(scale), int64(t.RowsPerPage)) }

// GroupSize returns the loaded rows in each of the table's groups.
func (t *Table) GroupSize(scale int) int64 {
	if t.GroupRows == 0 {
		return t.RowCount(scale)
	}
	return min(t.GroupRows, t.RowCount(scale))
}

// IndexLevels returns the pages on each level of one of its indexes, from the
// leaves up. The rightmost page of a level has room for one entry more.
func (t *Table) IndexLevels(scale int) []int64 { return slices.Collect(t.indexLevels(scale)) }

func (t *Table) indexLevels(scale int) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		pages := max(divideUp(t.RowCount(scale)-1, int64(t.KeysPerLeaf)), 1)
		for yield(pages) && pages > 1 {
			pages = divideUp(pages-1, DownlinksPerPage)
		}
	}
}

// DataPages returns the size of all tables and indexes after loading.
func (w *Workload) DataPages() Pages {
	var pages int64
	for i := range w.Tables {
		t := &w.Tables[i]
		index := int64(1) // the metapage
		for level := range t.indexLevels(w.Scale) {
			index += level
		}
		pages += min(t.HeapPages(w.Scale)+int64(t.Indexes)*index, maxDataPages+1)
	}
	return Pages(pages)
}

// maxDataPages is 32 TB, the largest table that PostgreSQL can have.
const maxDataPages = 1 << 32

// Table returns the table of a name, in any letter case, or nil.
func (w *Workload) Table(name string) *Table {
	for i := range w.Tables {
		if strings.EqualFold(w.Tables[i].Name, name) {
			return &w.Tables[i]
		}
	}
	return nil
}
