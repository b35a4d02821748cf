package access

import (
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
)

func TestAScatteredIndexHasOneEntryForEachRowOfItsGroupAndPartition(t *testing.T) {
	for _, spec := range []settings.Table{{Rows: 1}, {Rows: 1000}, {Rows: 1000, Partitions: 7}, {Rows: 1000, GroupRows: 250, Partitions: 3}} {
		spec.RowsPerPage, spec.Fillfactor, spec.KeysPerLeaf, spec.Indexes = 10, 100, 10, 2
		table := NewCatalog(&settings.Setup{Workload: settings.Workload{Tables: []settings.Table{spec}}}).Tables[0]
		index, reached := table.Indexes[1], map[Key]bool{}
		for n := range spec.Rows {
			entry := Key{n / table.GroupRows, n % table.GroupRows}
			row := index.rowAt(entry)
			if reached[row] || index.EntryOf(row) != entry || row.Group != entry.Group || table.PartitionOf(row) != table.PartitionOf(entry) {
				t.Fatalf("%+v: entry %v leads to row %v, whose entry is %v", spec, entry, row, index.EntryOf(row))
			}
			reached[row] = true
		}
	}
}
