// Package access is the heap and B-tree access methods: which pages a
// statement visits, in which order, and under which locks.
//
// # Left out of the tables, the indexes and COPY
//
//   - B-trees get no deeper, their inner levels do not grow, and empty leaves are not recycled. Roots never split, so a kept pin on one
//     never has to be given up.
//   - changes_index changes the column of the table's last index, and a deleted row can be found again.
//   - All partitions share one end of the heap and one free space map. So hash partitioning is simulated well for look-ups, but its
//     relief of inserts and COPY is not.
//   - Every row of a COPY costs as much to parse as 100 bytes in two columns; add cpu for more. There is no FREEZE, and there are no
//     unlogged tables.
//   - Through 15, a real server on busy CPUs takes the extension lock up to twice as often as the model does, since its clients meet
//     less.
//   - The free space map before 8.4 never forgets a page.
package access

import (
	"cmp"
	"strings"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/dynahash"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// Relation is a heap or an index.
type Relation struct {
	Number int
	Name   string
	OID    uint32
	Fork   bufmgr.Fork
	Pages  int64

	firstPartition int // its number for the lock manager; 0 if it has none
	loadedPages    int64
	// pages is empty for a relation that never changes.
	pages []page
	// meanAge is how many xids pass between changes to a loaded page in the steady state; 0 if it has none.
	meanAge float64
}

// Tag returns the tag of one of its blocks.
func (r *Relation) Tag(block int64) buffer.Tag { return buffer.TagOf(r.Number, block) }

// Table is a heap and its indexes. Its loaded rows lie in the order of their keys.
type Table struct {
	*Relation
	Indexes []*Index
	// Groups is how many first parts its keys have, and GroupRows the loaded rows of each.
	Groups, GroupRows int64

	spec          *settings.Table
	use           settings.Use
	number        int
	rows          int64 // when loaded
	rowsPerPage   int64 // likewise
	partitionRows int64 // likewise
	vacuumed      bool  // a statement or autovacuum may vacuum it
	// visibilityMap is nil unless the table is vacuumed, or has index-only scans or all_visible.
	visibilityMap *Relation
	freeSpaceMap  *Relation // nil unless the table can grow
	capacity      int64     // tuples that fit on a page
	tupleSize     int       // in bytes, with its line pointer
	*changes                // nil for a table that never changes
}

// Key names a row by its group, and its place in that. Inserted rows follow the loaded ones.
type Key struct{ Group, Ordinal int64 }

// row numbers all rows, the loaded ones first.
func (t *Table) row(key Key) int64 {
	if key.Ordinal < t.GroupRows {
		return key.Group*t.GroupRows + key.Ordinal
	}
	return t.rows + (key.Ordinal-t.GroupRows)*t.Groups + key.Group
}

// Catalog is a database's relations.
type Catalog struct {
	Tables    []*Table
	Relations []*Relation // by number

	partitionOIDs []uint32
}

// A row that has had a HOT update keeps a second line pointer, and a page has
// at most 291. So narrow rows spread out once all have been updated, which
// happens within a run only in a small table.
var (
	settledRowsPerPage = basis.Estimated(int64(140), "the most rows on a page once all have had a HOT update")
	smallTablePages    = basis.Estimated(int64(1000), "the largest table whose rows all get such an update within a run")
)

// NewCatalog lays out the tables of a setup.
func NewCatalog(setup *settings.Setup) *Catalog {
	c, workload := &Catalog{}, &setup.Workload
	for i := range workload.Tables {
		spec := &workload.Tables[i]
		table := &Table{
			spec: spec, use: workload.UseOf(spec), number: i, rows: spec.RowCount(workload.Scale), GroupRows: spec.GroupSize(workload.Scale),
			partitionRows: spec.PartitionRows(workload.Scale), rowsPerPage: int64(spec.RowsPerPage),
			capacity: spec.PageCapacity(), tupleSize: int(spec.RowSpace()),
		}
		table.Groups = max(table.rows/max(table.GroupRows, 1), 1)
		settled := setup.Run.Start == settings.Steady && setup.Postgres.HOT && table.use.Has(settings.Update)
		if settled && spec.HeapPages(workload.Scale) <= smallTablePages {
			table.rowsPerPage = min(table.rowsPerPage, settledRowsPerPage)
		}
		table.Relation = c.add(spec.Name, settings.DivideUp(table.rows, table.rowsPerPage))
		for n := range spec.Indexes {
			table.Indexes = append(table.Indexes, newIndex(c.add(spec.IndexName(n), 0), table, spec.IndexAt(n)))
		}
		if table.use.Has(settings.Create) {
			for _, r := range c.Relations[table.Number:] {
				r.Pages = 0 // it exists only as the clients' copies
			}
		}
		c.Tables = append(c.Tables, table)
	}
	c.assignOIDs(uint32(setup.Postgres.OIDsPerTable))
	for _, t := range c.Tables {
		t.vacuumed = setup.Vacuums(t.spec, t.use)
		if t.use.ReadsMap && setup.Postgres.IndexOnlyScans || t.vacuumed && setup.Postgres.VisibilityMap {
			t.visibilityMap = c.addFork(t.Relation, bufmgr.VisibilityMapFork, t.mapPageOf(max(t.Pages-1, 0))+1)
		}
	}
	c.addFreeSpaceMaps(setup)
	c.numberPartitions(uint32(setup.Postgres.OIDsPerTable))
	return c
}

// assignOIDs numbers the relations as a script would that creates all the tables
// in a new database, then their primary keys, and then their other indexes.
func (c *Catalog) assignOIDs(perTable uint32) {
	next := uint32(dynahash.Database + 1)
	take := func(r *Relation, oids uint32) {
		r.OID = next
		next += oids
	}
	for _, t := range c.Tables {
		take(t.Relation, perTable)
	}
	for _, t := range c.Tables {
		if len(t.Indexes) > 0 {
			take(t.Indexes[0].Relation, 1)
		}
	}
	for _, t := range c.Tables {
		for _, index := range t.Indexes[min(1, len(t.Indexes)):] {
			take(index.Relation, 1)
		}
		if t.spec.OID > 0 {
			for i, r := range t.relations(c) {
				r.OID = uint32(t.spec.OID) + uint32(i)
			}
		}
		for n, spec := range t.spec.Index {
			t.Indexes[n].OID = cmp.Or(uint32(spec.OID), t.Indexes[n].OID)
		}
	}
}

// relations returns the table's heap and indexes.
func (t *Table) relations(c *Catalog) []*Relation { return c.Relations[t.Number:][:1+len(t.Indexes)] }

// OIDs returns each relation's OID, by its number.
func (c *Catalog) OIDs() (oids []uint32) {
	for _, r := range c.Relations {
		oids = append(oids, r.OID)
	}
	return oids
}

func (c *Catalog) add(name string, pages int64) *Relation {
	r := &Relation{Number: len(c.Relations), Name: name, Pages: pages, loadedPages: pages}
	c.Relations = append(c.Relations, r)
	return r
}

// addFork adds a map of a relation, under that one's name, since pg_statio counts their pages together.
func (c *Catalog) addFork(of *Relation, fork bufmgr.Fork, pages int64) *Relation {
	r := c.add(of.Name, pages)
	r.OID, r.Fork = of.OID, fork
	return r
}

// Table returns the table of a name, or nil.
func (c *Catalog) Table(name string) *Table {
	for _, t := range c.Tables {
		if strings.EqualFold(t.Name, name) {
			return t
		}
	}
	return nil
}

var (
	seqRowCost    = basis.Sourced(0.0125, "the planner's cost of a row in a sequential scan", "the planner's default costs")
	indexScanCost = basis.Sourced(8.3, "the planner's cost of an index scan for one row, which reads two pages at random", "the planner's default costs")
)

// prefersSeqScan is the planner's choice for one row. It assumes that pages are as full as when
// they were loaded. The table's length needs no Sync, as a plan's may be out of date too.
func (t *Table) prefersSeqScan() bool {
	rowsPerPage := float64(t.rows) / float64(max((t.rows+int64(t.spec.RowsPerPage)-1)/int64(t.spec.RowsPerPage), 1))
	return t.spec.Partitions == 0 && float64(t.Pages)*(1+float64(rowsPerPage*seqRowCost)) < indexScanCost
}
