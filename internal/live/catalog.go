package live

import (
	"cmp"
	"context"
	_ "embed" // for table.sql
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

//go:embed table.sql
var tableQuery string

type relationName struct{ Schema, Name string }

func (r relationName) quoted() string { return quoteName(r.Schema) + "." + quoteName(r.Name) }

func (r relationName) isSystem() bool {
	return strings.HasPrefix(r.Schema, "pg_") || r.Schema == "information_schema"
}

// table is a row of table.sql, and what has been worked out from it. Names of columns are quoted as a plan quotes them.
type table struct {
	relationName
	OID                       int64
	IsPartitioned, IsUnlogged bool
	Fillfactor                int
	PartitionKey              string
	Heaps                     []heap // its partitions, largest first, or itself
	Indexes                   []*index
	Columns                   []column
	RefersTo, ReferredToBy    []foreignKey
	TriggerEvents             int     // bits of pg_trigger.tgtype
	UpdateShare               float64 // of the rows that have been updated or inserted

	rows, pages float64
	parts       int // heaps that have pages, or 1
	unvacuumed  float64
	groups      float64               // 0 unless it has group_rows
	needsIndex  bool                  // to be changed through
	label       string                // its name in the scenario
	ranges      map[string][2]float64 // of the columns that rangeOf has read
}

type heap struct {
	relationName
	OID                                                 int64
	Pages, RelPages, RelTuples, RelAllVisible, LiveRows float64
}

type index struct {
	OID                     int64
	Name, Method, Predicate string
	Columns                 []string // or expressions
	KeyColumns              int
	Options                 string // pg_index.indoption
	IsUnique, IsPrimary     bool
	Pages                   float64
	Trees                   []struct { // in the order of the table's heaps
		OID  int64
		Name string
	}

	shape    settings.Index
	levels   float64
	hasOrder bool // that decideOrders must keep, as rows have been fitted to it
}

type column struct {
	Name, Category  string
	Number          int
	Width, Distinct float64
	Correlation     *float64 // nil if it has no statistics
	// The few values that are commonest: how many, their share of the rows, and whether they lie close together.
	Commonest, CommonestShare float64
	CommonestAreNeighbours    bool
}

type foreignKey struct {
	relationName          // of the other table
	Own, Other   []string // columns
	OnDelete     string
}

// tableOf reads a table when a plan first names it, so a catalog's size costs nothing. It returns nil for a system table.
func (im *importer) tableOf(ctx context.Context, name relationName) (*table, error) {
	if t, isKnown := im.tables[name]; isKnown || name.isSystem() {
		return t, nil
	}
	planner := im.planner
	im.planner = nil
	defer func() { im.planner = planner }()
	var found []*table
	if err := im.queryRows(ctx, &found, tableQuery, name.Schema, name.Name); err != nil {
		return nil, err
	}
	if len(found) == 0 || len(found[0].Heaps) == 0 { // foreign, or dropped just now
		im.tables[name] = nil
		return nil, nil
	}
	t := found[0]
	im.tables[t.relationName], t.ranges = t, map[string][2]float64{}
	for _, h := range t.Heaps {
		im.tables[h.relationName] = t
	}
	if err := im.measure(ctx, t); err != nil {
		return nil, fmt.Errorf("measuring %s: %w", t.Name, err)
	}
	return t, nil
}

func (t *table) oids() (oids []int64) {
	for _, h := range t.Heaps {
		oids = append(oids, h.OID)
	}
	return oids
}

func (x *index) oids() (oids []int64) {
	for _, tree := range x.Trees {
		oids = append(oids, tree.OID)
	}
	return oids
}

// indexNamed finds an index by its own name, or by that of its tree on any partition.
func (t *table) indexNamed(name string) *index {
	for _, x := range t.Indexes {
		for _, tree := range x.Trees {
			if tree.Name == name || x.Name == name || quoteName(tree.Name) == name { // early releases of 12 quote it
				return x
			}
		}
	}
	return nil
}

// indexOn returns the best index for a look-up by some columns, or nil.
func (t *table) indexOn(columns ...string) *index {
	for _, x := range t.Indexes {
		if x.Predicate == "" && slices.Contains(columns, x.Columns[0]) {
			return x
		}
	}
	return nil
}

// column returns a column by its name, or a blank one for an expression.
func (t *table) column(name string) column {
	if i := slices.IndexFunc(t.Columns, func(c column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return column{}
}

// valuesAmong returns how many distinct values a column has in so many rows, as far as is known.
func (c column) valuesAmong(rows float64) float64 {
	if c.Distinct > 0 {
		return c.Distinct
	}
	return max(cmp.Or(-c.Distinct, 1)*rows, 1)
}

// distinctValues is for the whole table, though the statistics are those of one partition.
func (t *table) distinctValues(name string) float64 {
	if c := t.column(name); name == t.PartitionKey {
		return c.valuesAmong(t.rows/float64(t.parts)) * float64(t.parts)
	}
	return t.column(name).valuesAmong(t.rows)
}

// isInOrderOf reports whether the rows lie in the order of a column. A table with no statistics is taken to lie as its primary key does.
func (t *table) isInOrderOf(name string) bool {
	const nearlySorted = 0.9
	if correlation := t.column(name).Correlation; correlation != nil {
		return max(*correlation, -*correlation) >= nearlySorted
	}
	x := t.indexOn(name)
	return x != nil && x.IsPrimary && t.column(name).Category == numeric
}

// isOrdinal reports whether a column's keys lie in the order of the numbers that they are made from.
func (c column) isOrdinal() bool { return c.Category == numeric || c.Category == dateTime }

// Values of pg_type.typcategory.
const (
	numeric  = "N"
	dateTime = "D"
)
