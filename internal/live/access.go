package live

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
	"github.com/bufsim/bufsim/internal/settings"
)

// action is what an access does to the rows that it finds.
type action int

const (
	reading action = iota
	updating
	deleting
	lockingForUpdate
	lockingKey
	inserting
)

// route is how a statement gets at a table. All partitions have the same one.
type route struct {
	table      *table
	index      *index // nil for a sequential scan or an insert
	action     action
	indexOnly  bool
	isPlanners bool // the planner reads an end of the index
	nth        int  // among the statement's accesses that are alike
}

// amounts are for one execution of a statement, or a sum over several.
type amounts struct {
	probes float64 // searches of the index, or starts of a scan
	// rows are fetched, and changed are those of them that the action applies to.
	rows, changed float64
	// heapPages counts only if it was measured, or for a sequential scan.
	heapPages, heapFetches float64
	partitions             float64 // that are visited
}

func (a *amounts) add(other amounts, times float64) {
	a.probes += float64(times * other.probes)
	a.rows += float64(times * other.rows)
	a.changed += float64(times * other.changed)
	a.heapPages += float64(times * other.heapPages)
	a.heapFetches += float64(times * other.heapFetches)
	a.partitions += float64(times * other.partitions)
}

// access is one table's part in a statement.
type access struct {
	route
	amounts
	terms                                []term
	heaps                                map[string]bool // that it has visited
	isMeasured, isBackward, changesIndex bool
	entries                              [][]term // of an insert: its key in each index
	// precedesInsert says that a row which is not found is then inserted, and that is what reads its leaf.
	precedesInsert bool
	refetches      int
	// The rest is set once the samples are all in.
	key                key
	noRoom, allVisible float64
	isInOnePartition   bool // so that its probes of the others end at their edges
}

// execution turns one plan into accesses.
type execution struct {
	*importer
	*plan
	sql       string
	arguments []pgscript.Value // nil if they are unknown
	// types are those of the plan's parameters, if a script's values can be put in their place.
	types    []string
	accesses []*access
	byNode   map[*node]*access
	work     otherWork
}

// translate returns a statement with one sample.
func (e *execution) translate(ctx context.Context) (*statement, error) {
	e.accesses, e.byNode, e.work = nil, map[*node]*access{}, otherWork{}
	appends := map[*node]*node{}
	for n := range e.root.all() {
		if strings.HasSuffix(n.Type, "Append") || n.Type == "ModifyTable" && len(n.inputs()) > 1 {
			for below := range n.all() {
				appends[below] = n
			}
		}
	}
	type family struct {
		route
		under *node
	}
	families := map[family]*access{}
	for n := range e.root.all() {
		if n.isScan() {
			for _, a := range e.scansOf(n) {
				if first := families[family{a.route, appends[n]}]; first != nil && appends[n] != nil && a.table.IsPartitioned {
					first.absorb(a)
					a = first
				} else {
					families[family{a.route, appends[n]}] = a
					e.accesses = append(e.accesses, a)
				}
				if e.byNode[n] == nil {
					e.byNode[n] = a
				}
			}
		} else if err := e.addChanges(ctx, n); err != nil {
			return nil, err
		}
		e.work.addNode(n)
	}
	e.work.addFunctions(e.functionsIn(append(slices.Clip(e.texts), e.sql)...), e.root)
	alike := map[route]int{}
	for _, a := range e.accesses {
		alike[a.route]++
		a.nth = alike[a.route]
	}
	return &statement{accesses: e.accesses, work: e.work, samples: 1}, nil
}

func (a *access) absorb(other *access) {
	a.add(other.amounts, 1)
	maps.Copy(a.heaps, other.heaps)
}

// scansOf returns a scan's access. A bitmap scan has one for each index, which share its rows.
func (e *execution) scansOf(n *node) (accesses []*access) {
	fetched := (n.Rows + n.Filtered) * n.Loops
	newAccess := func(probe *node, share float64) *access {
		a := &access{route: route{table: n.table, index: n.table.indexNamed(probe.Index), indexOnly: n.Type == "Index Only Scan"}, heaps: map[string]bool{}}
		a.isMeasured, a.isBackward = e.isMeasured, n.Direction == "Backward"
		a.terms = e.termsOf(clausesOf(probe.IndexCond))
		a.amounts = amounts{probes: e.searchesOf(probe, a), rows: fetched * share, changed: n.allRows() * share, heapFetches: n.HeapFetches}
		if a.heapPages = n.ownPages() * share; n.Loops > 0 {
			a.partitions, a.heaps[n.Relation] = min(n.Loops, 1), true
		}
		accesses = append(accesses, a)
		return a
	}
	switch n.Type {
	case "Seq Scan":
		a := newAccess(n, 1)
		a.terms = e.termsOf(clausesOf(n.Filter))
		if !e.isMeasured {
			at := slices.IndexFunc(n.table.Heaps, func(h heap) bool { return h.Name == n.Relation })
			a.heapPages = n.Loops * max(n.share*n.table.Heaps[max(at, 0)].Pages, min(n.table.Heaps[max(at, 0)].Pages, 1))
		}
	case "Bitmap Heap Scan":
		var probes []*node
		var total float64
		for below := range n.inputs()[0].all() {
			if below.Type == "Bitmap Index Scan" {
				probes, total = append(probes, below), total+max(below.Rows, 1)
			}
		}
		for _, probe := range probes {
			newAccess(probe, max(probe.Rows, 1)/total)
		}
	default:
		if a := newAccess(n, 1); a.index != nil {
			a.heapPages = max(a.heapPages-float64(a.probes*a.index.levels)-a.rows/float64(a.index.shape.KeysPerLeaf), 0)
		}
	}
	return accesses
}

// searchesOf counts the descents of a scan. Through 16, each item of a list has its own.
func (e *execution) searchesOf(n *node, a *access) float64 {
	searches := n.Loops
	if a.index != nil && a.index.Method != "btree" && n.Type == "Bitmap Index Scan" && e.isMeasured {
		return max(searches, n.ownPages()/a.index.levels) // as many as take its pages
	}
	if n.Searches > 0 || a.index == nil {
		return max(n.Searches, searches)
	}
	for _, c := range clausesOf(n.IndexCond) {
		if c.isList() {
			items := float64(1 + strings.Count(e.withValues(c.value), ","))
			if isOpen := items == 1 || !strings.Contains(c.value, ","); isOpen && a.index.IsUnique && !e.isMeasured {
				items = max(n.Rows, 1)
			} else if items == 1 && a.index.IsUnique {
				items = max(n.Rows+n.Filtered, 1)
			}
			searches *= items
		}
	}
	if e.isMeasured {
		return min(searches, max(n.Loops, n.ownPages()/a.index.levels))
	}
	return searches
}

func (a *access) probesEveryPartition() bool {
	const most = 0.75
	tellsPartition := func(t term) bool { return t.column == a.table.PartitionKey && t.operator == "=" }
	return a.index != nil && a.table.parts > 1 && a.partitions >= most*float64(a.table.parts) && !slices.ContainsFunc(a.terms, tellsPartition)
}

// pagesInOrder is the heap pages of so many neighbouring rows.
func (t *table) pagesInOrder(rows float64) float64 { return min(rows, 1+(rows-1)/t.rowsPerPage()) }

// isScattered goes by the statistics, until decideOrders has weighed the measurements.
func (t *table) isScattered(x *index) bool {
	if x.shape.Order != "" {
		return x.shape.Order == settings.RandomOrder
	}
	return !t.isInOrderOf(x.Columns[0])
}

// pages returns roughly how many page accesses it takes.
func (a *access) pages() float64 {
	var pages, entries float64
	for _, x := range a.table.Indexes {
		entries += x.levels
	}
	switch {
	case a.action == inserting:
		return a.changed * (1 + float64(a.refetches) + entries)
	case a.index == nil || a.isMeasured:
		pages = a.heapPages
	case a.table.isScattered(a.index):
		pages = a.rows
	case a.probes > 0:
		pages = a.probes * a.table.pagesInOrder(a.rows/a.probes)
	}
	if a.indexOnly && !a.isMeasured {
		pages = float64(pages*a.table.unvacuumed) + min(a.rows, 1)
	}
	if a.index != nil {
		pages += float64(a.probes*a.index.levels) + a.rows/float64(a.index.shape.KeysPerLeaf)
	}
	switch pages += float64(a.changed * float64(a.refetches)); {
	case a.changesIndex:
		return pages + float64(a.changed*(3+entries))
	case a.action == updating:
		return pages + a.changed*2
	case a.action != reading:
		return pages + a.changed
	}
	return pages
}
