package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxTables        = 1000
	maxStatementRows = 10_000_000
	maxLoadedXids    = 2_000_000_000 // keeps xids within 32 bits
	maxTerminals     = 10_000_000    // keeps the terminals' queue in memory
)

func (c *checker) workload(w *Workload) {
	if len(w.Tables) > maxTables {
		c.fail(fmt.Sprintf("a workload may have at most %d tables", maxTables), "workload.table")
		return
	}
	hasDDL := w.Has(DDL)
	for i := range w.Tables {
		c.table(w, &w.Tables[i], hasDDL)
	}
	c.refuse(w.DataPages() > maxDataPages, "the tables and indexes are over the limit of 32 TB", "workload.scale", "workload.table")
	c.idle(w.Scatter && !w.skewed(), "with uniform keys", "workload.scatter")

	used := make([]*Table, 0, 64) // by one transaction so far; most fit on the stack
	for _, transaction := range w.Transactions {
		c.refuse(len(transaction.Statements) == 0, "a transaction needs statements", "workload.transaction")
		used = used[:0]
		for i := range transaction.Statements {
			c.verb(&transaction.Statements[i])
			used = c.targets(w, &transaction.Statements[i], used)
		}
	}
	c.refuse(w.totalWeight() == 0, "a workload needs a transaction with a weight above 0", "workload.transaction")
}

func (c *checker) table(w *Workload, t *Table, hasDDL bool) {
	refuse := func(wrong bool, format string) {
		if wrong {
			c.fail(fmt.Sprintf(format, t.Name), "workload.table", "workload.transaction", "workload.scale")
		}
	}
	c.refuse(t.Name == "", "a table needs a name", "workload.table")
	refuse(w.Table(t.Name) != t, "there are two tables named %q")
	refuse(t.XidsPerRow > 0 && t.RowCount(w.Scale) > maxLoadedXids/t.XidsPerRow, "loading %q would take over 2,000,000,000 xids; lower xids_per_row")
	if !hasDDL {
		return // spare a pass over all statements for each table
	}
	if use := w.UseOf(t); use.Has(DDL) {
		refuse(!use.Has(Create), "%q is dropped or truncated, so a statement must create it")
		refuse(use.Has(Reading, Insert),
			"each client has its own copy of %q, which only create, drop and truncate can use; create loads the table's rows")
	}
}

// refuseStatement notes an error if wrong is true. Its format takes one word for each %s or %q.
func (c *checker) refuseStatement(wrong bool, format string, words ...string) {
	if !wrong {
		return
	}
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	c.fail(fmt.Sprintf(format, args...), "workload.transaction", "workload.table")
}

// verb checks that a statement has one verb, which suits its other keys.
func (c *checker) verb(s *Statement) {
	var verb, last *Verb
	for last = range s.Actions() {
		verb = cmp.Or(verb, last)
	}
	if verb == nil {
		c.refuseStatement(true, `a statement needs a table, as in { select = ["orders"] }`)
		return
	}
	name := verb.Name
	c.refuseStatement(verb != last, "a statement can %s or %s, but not both; write two statements", name, last.Name)
	c.refuseStatement(s.ChangesIndex && verb.takes&changesIndexOption == 0, "changes_index is for update, not %s", name)
	c.refuseStatement(verb.takes&keyOptions == 0 && (s.SameRow || s.Newest > 0 || s.Keys.Shape != ""), "%s draws no key, so it takes none of keys, same_row and newest", name)
	c.refuseStatement(s.SameRow && s.Newest > 0, "a statement can have same_row or newest, but not both")
	c.refuseStatement(s.Range > 0 && verb.takes&rangeOption == 0, "%s takes the whole table, so it has no range", name)
	cutsPages := verb.Does.Has(Drop) && verb.takes&rangeOption != 0 // and visits no rows
	c.refuseStatement(!cutsPages && float64(max(s.Range, 1))*float64(s.Loops*s.Groups) > maxStatementRows,
		"range, loops and groups come to over the limit of 10,000,000 rows in one statement")
}

// targets checks the tables that a statement names, and adds them to those of the transaction's earlier statements.
func (c *checker) targets(w *Workload, s *Statement, earlier []*Table) []*Table {
	used := earlier
	for verb, name := range s.Actions() {
		t := w.Table(name)
		if t == nil {
			c.refuseStatement(true, "a statement names %q, which is not a table; the tables are %s", name, w.tableNames())
			continue
		}
		if verb.Does.Has(ByKey) && (t.Indexes == 0 || t.RowCount(w.Scale) == 0 && s.Newest == 0 && !s.SameRow) {
			c.fail(fmt.Sprintf("rows of %q are looked up by key, so it needs rows and an index", t.Name), "workload.table", "workload.transaction")
		}
		if s.SameRow {
			c.refuseStatement(!slices.Contains(earlier, t), "same_row needs an earlier select, update, insert or delete of %q in the transaction", t.Name)
			c.refuseStatement(slices.Contains(used[len(earlier):], t), "a statement with same_row can name %q only once", t.Name)
		}
		if !verb.Does.Has(Scan) {
			used = append(used, t)
		}
	}
	return used
}

// length refuses transactions so long that the few which a measurement needs would take hours.
func (c *checker) length(p Point) {
	const stepsPerVisit, perClient, patience = 5, 14, 1e9 // six transactions lead in, and eight batches follow
	w, mean, longest := &p.Workload, 0.0, 0.0
	if len(w.Tables) > maxTables {
		return
	}
	var weights float64
	for i := range w.Transactions {
		if t := &w.Transactions[i]; t.Weight > 0 {
			length := w.Length(t)
			weights, mean, longest = weights+t.Weight, mean+float64(t.Weight*length), max(longest, length)
		}
	}
	steps := stepsPerVisit * max(longest, mean/weights*float64(perClient*p.Clients*p.Run.Repeats))
	if steps > max(patience, float64(p.Run.MaxSteps)) {
		c.fail(fmt.Sprintf("a transaction visits up to %.0f rows or pages, so measuring at clients = %d takes over %.0f steps; "+
			"shorten it, or raise run.max_steps to that if you can wait", longest, p.Clients, steps),
			"workload.transaction", "workload.table", "workload.scale", "run.max_steps", "clients")
	}
}

// tableNames lists the first tables, for a message.
func (w *Workload) tableNames() string {
	const mostListed = 40
	var names []string
	for _, t := range w.Tables[:min(len(w.Tables), mostListed)] {
		names = append(names, t.Name)
	}
	if len(w.Tables) > mostListed {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// skewed reports whether any statement draws keys other than uniformly.
func (w *Workload) skewed() bool {
	skewed := w.Keys.Parameter != 0
	for _, transaction := range w.Transactions {
		for _, s := range transaction.Statements {
			skewed = skewed || s.Keys.Parameter != 0
		}
	}
	return skewed
}

// oids refuses stated OIDs that overlap, since two relations would then always share a lock partition.
func (c *checker) oids(w *Workload) {
	for i := range w.Tables {
		t := &w.Tables[i]
		for j := 0; t.OID > 0 && j < len(w.Tables); j++ {
			if other := &w.Tables[j]; j != i && other.OID >= t.OID && other.OID <= t.OID+int64(t.Indexes) {
				c.fail(fmt.Sprintf("table %s and its indexes take the OIDs from %d to %d, so table %s cannot have %d",
					t.Name, t.OID, t.OID+int64(t.Indexes), other.Name, other.OID), "workload.table")
				return
			}
		}
	}
}
