package live

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/bufsim/bufsim/internal/settings"
)

func (im *importer) describeWorkload(ctx context.Context, l load, tables []*table, counters *activity) error {
	label(tables)
	if err := im.decideOrders(ctx, l); err != nil {
		return err
	}
	for a := range l.accesses() {
		if err := im.chooseKey(ctx, a); err != nil {
			return err
		}
		if a.index == nil && a.action != reading && a.action != inserting && len(a.table.Indexes) == 0 {
			a.table.needsIndex = true
			im.note("%s has no index, but is given one, through which the model changes its rows.", a.table.label)
		}
	}
	placeNewKeys(l)
	im.judgePageStates(l, counters)
	unvacuumed := measuredUnvacuumed(l)
	for _, t := range tables {
		im.Workload.Tables = append(im.Workload.Tables, im.describeTable(t, unvacuumed[t]))
	}
	for _, t := range l.transactions {
		im.Workload.Transactions = append(im.Workload.Transactions, t.describe()...)
	}
	return nil
}

// label gives each relation a name that is its own in any letter case, as a scenario needs: its name if it can, then with its schema, then with its OID.
func label(tables []*table) {
	type named struct {
		label     *string
		spellings [3]string
	}
	var all []named
	uses := map[string]int{}
	add := func(label *string, schema, name string, oid int64) {
		n := named{label, [...]string{name, schema + "." + name, fmt.Sprintf("%s.%s#%d", schema, name, oid)}}
		for i := range n.spellings {
			n.spellings[i] = strings.TrimSpace(strings.Map(printable, n.spellings[i]))
			uses[folded(n.spellings[i])]++
		}
		all = append(all, n)
	}
	for _, t := range tables {
		add(&t.label, t.Schema, t.Name, t.OID)
		for _, x := range t.Indexes {
			add(&x.shape.Name, t.Schema, x.Name, x.OID)
		}
	}
	for _, n := range all {
		*n.label = n.spellings[len(n.spellings)-1]
		for _, spelling := range n.spellings {
			if uses[folded(spelling)] == 1 && spelling != "" {
				*n.label = spelling
				break
			}
		}
	}
}

func folded(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return '?'
}

func hundredths(share float64) float64 { return math.Round(100*min(max(share, 0), 1)) / 100 }

// measuredUnvacuumed returns, for each table with index-only scans, the share of their rows that need the heap.
// relallvisible stands in where none was run, but it is only as new as the last VACUUM or ANALYZE.
func measuredUnvacuumed(l load) map[*table]float64 {
	shares, rows, fetches := map[*table]float64{}, map[*table]float64{}, map[*table]float64{}
	for a, times := range l.accesses() {
		t := a.table
		if a.indexOnly && a.isMeasured {
			rows[t], fetches[t] = rows[t]+float64(times*a.rows), fetches[t]+float64(times*a.heapFetches)
		}
		if rows[t] > 0 {
			shares[t] = min(fetches[t]/rows[t], 1)
		} else if a.indexOnly {
			shares[t] = t.unvacuumed
		}
	}
	return shares
}

// groupRows returns the rows among which a transaction draws.
func (t *table) groupRows() float64 { return max(math.Floor(t.rows/max(t.groups, 1)), 1) }

func (im *importer) describeTable(t *table, unvacuumed float64) settings.Table {
	const mostPartitions, highestOID, fullPages = 10_000, 4294967000, 100
	described := settings.Table{
		Name: t.label, Rows: int64(max(t.rows, 1)), RowsPerPage: int(t.rowsPerPage()), Fillfactor: cmp.Or(t.Fillfactor, fullPages),
		Indexes: len(t.Indexes), Unvacuumed: hundredths(unvacuumed),
	}
	if t.OID <= highestOID && !t.needsIndex {
		described.OID = t.OID
	}
	if t.needsIndex {
		described.Indexes = 1
	}
	if t.groups > 0 {
		described.GroupRows = int64(t.groupRows())
	}
	if t.IsPartitioned {
		if described.Partitions = min(t.parts, mostPartitions, int(described.Rows)); t.Heaps[0].Pages > 2*t.pages/float64(t.parts) || t.parts < len(t.Heaps) {
			im.note("The %d partitions of %s differ in size; the model has %d equal ones.", len(t.Heaps), t.label, described.Partitions)
		}
	}
	if len(t.Indexes) > 0 && t.rows > 1 && !slices.ContainsFunc(t.Columns, func(c column) bool { return c.Width > 0 }) {
		im.warn("%s has no statistics that this user may read, so the order of its indexes is a guess; run ANALYZE", t.label)
	}
	if t.IsUnlogged {
		im.note("%s is unlogged, but the model writes WAL for it.", t.label)
	}
	for _, x := range t.Indexes {
		x.shape.OID = x.OID
		described.Index = append(described.Index, x.shape)
		if x.Method != "btree" || x.Predicate != "" {
			im.note("%s is partial or no B-tree; the model has a B-tree over all rows, as near to its size as it can.", x.shape.Name)
		}
	}
	return described
}
