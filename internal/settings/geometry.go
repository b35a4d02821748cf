package settings

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// usualChildren is how many children an inner B-tree page has after CREATE INDEX on a 4- or 8-byte key.
const usualChildren = 284

// DivideUp divides, and rounds up.
func DivideUp[N ~int | ~int64](n, by N) N { return (n + by - 1) / by }

// RowCount returns the table's rows at a scale.
func (t *Table) RowCount(scale int) int64 { return t.Rows + t.RowsPerScale*int64(scale) }

// HeapPages returns the size of the table after loading.
func (t *Table) HeapPages(scale int) int64 { return DivideUp(t.RowCount(scale), int64(t.RowsPerPage)) }

// PageCapacity returns the rows that fit on a page, whatever the fillfactor.
func (t *Table) PageCapacity() int64 { return int64(t.RowsPerPage * 100 / t.Fillfactor) }

// LinePointerSize is sizeof(ItemIdData).
const LinePointerSize = 4

// RowSpace returns what a row takes of a page. Without a row_size, a full page is taken to have half a row's room left over.
func (t *Table) RowSpace() Bytes {
	if t.RowSize > 0 {
		return t.RowSize + LinePointerSize
	}
	return 2 * PageSize / Bytes(2*t.PageCapacity()+1)
}

// GroupSize returns the loaded rows in each of the table's groups.
func (t *Table) GroupSize(scale int) int64 {
	if t.GroupRows == 0 {
		return t.RowCount(scale)
	}
	return min(t.GroupRows, t.RowCount(scale))
}

// Parts returns the table's partitions, or 1 if it has none.
func (t *Table) Parts() int { return max(t.Partitions, 1) }

// PartitionRows returns the loaded rows in each partition. The last ones may have fewer.
func (t *Table) PartitionRows(scale int) int64 { return DivideUp(t.RowCount(scale), int64(t.Parts())) }

// IndexAt returns the table's nth index, from 0, with all but its name and OID worked out.
func (t *Table) IndexAt(n int) (x Index) {
	if n < len(t.Index) {
		x = t.Index[n]
	}
	x.KeysPerLeaf, x.ChildrenPerPage = cmp.Or(x.KeysPerLeaf, t.KeysPerLeaf), cmp.Or(x.ChildrenPerPage, usualChildren)
	if x.Order != TableOrder && x.Order != RandomOrder {
		if x.Order = TableOrder; n > 0 {
			x.Order = RandomOrder
		}
	}
	return x
}

// IndexName returns the name of the table's nth index, from 0.
func (t *Table) IndexName(n int) string {
	switch {
	case n < len(t.Index) && t.Index[n].Name != "":
		return t.Index[n].Name
	case n == 0:
		return t.Name + "_pkey"
	}
	return t.Name + "_idx" + strconv.Itoa(n)
}

// Levels yields the pages on each level of an index from IndexAt over so many rows, from the
// leaves up. The rightmost page of a level has room for one entry more.
func (x Index) Levels(rows int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		pages := max(DivideUp(rows-1, int64(x.KeysPerLeaf)), 1)
		for yield(pages) && pages > 1 {
			pages = DivideUp(pages-1, int64(x.ChildrenPerPage))
		}
	}
}

// DataPages returns the size of all tables and indexes after loading.
func (w *Workload) DataPages() Pages {
	var pages int64
	for i := range w.Tables {
		t := &w.Tables[i]
		all := t.HeapPages(w.Scale)
		for n := range min(t.Indexes, len(t.Index)+1) {
			index, alike := int64(1), 1 // the metapage
			for level := range t.IndexAt(n).Levels(t.PartitionRows(w.Scale)) {
				index += level
			}
			if n == len(t.Index) {
				alike = t.Indexes - n
			}
			all += min(index*int64(t.Parts()), maxDataPages) * int64(alike)
		}
		pages += min(all, maxDataPages+1)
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
