// Package access is the heap and B-tree access methods: which pages a
// statement visits, in which order, and under which locks.
package access

import (
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// Relation is a heap or an index.
type Relation struct {
	Number int
	Name   string
	Pages  int64
}

// Tag returns the tag of one of its blocks.
func (r *Relation) Tag(block int64) buffer.Tag { return buffer.TagOf(r.Number, block) }

// Table is a heap and its indexes. Rows are numbered from 0, in the order of their keys.
type Table struct {
	*Relation
	Indexes     []*Index
	Rows        int64
	rowsPerPage int64
}

// Index is a B-tree as CREATE INDEX builds it. Block 0 is its metapage.
type Index struct {
	*Relation
	levels []level // from the root down to the leaves
}

type level struct {
	firstBlock, pages int64
	keysPerPage       int64 // keys under each of its pages
}

// Catalog is a database's relations.
type Catalog struct {
	Tables    []*Table
	Relations []*Relation // by number
}

// NewCatalog lays out the tables of a workload.
func NewCatalog(workload *settings.Workload) *Catalog {
	c := &Catalog{}
	for i := range workload.Tables {
		spec := &workload.Tables[i]
		rows := spec.RowCount(workload.Scale)
		table := &Table{Relation: c.add(spec.Name, spec.HeapPages(workload.Scale)), Rows: rows, rowsPerPage: int64(spec.RowsPerPage)}
		for n := range spec.Indexes {
			name := spec.Name + "_pkey"
			if n > 0 {
				name = spec.Name + "_idx" + strconv.Itoa(n)
			}
			index := &Index{Relation: c.add(name, 1)}
			keys := int64(spec.KeysPerLeaf)
			for _, pages := range spec.IndexLevels(workload.Scale) {
				index.levels = append([]level{{index.Pages, pages, keys}}, index.levels...)
				index.Pages += pages
				keys *= settings.DownlinksPerPage
			}
			table.Indexes = append(table.Indexes, index)
		}
		c.Tables = append(c.Tables, table)
	}
	return c
}

func (c *Catalog) add(name string, pages int64) *Relation {
	r := &Relation{Number: len(c.Relations), Name: name, Pages: pages}
	c.Relations = append(c.Relations, r)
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

// pageAt returns the page of a level under which a key lies.
func (x *Index) pageAt(l level, key int64) buffer.Tag {
	return x.Tag(l.firstBlock + min(key/l.keysPerPage, l.pages-1))
}
