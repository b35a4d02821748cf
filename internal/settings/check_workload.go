package settings

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxTables        = 1000
	maxRelations     = 1_000_000
	maxDedicated     = 1000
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
	relations := 0
	for i := range w.Tables {
		c.table(w, &w.Tables[i], hasDDL)
		relations += w.Tables[i].Parts() * (1 + w.Tables[i].Indexes)
	}
	c.refuse(relations > maxRelations, "the tables, partitions and indexes come to over the limit of 1,000,000", "workload.table")
	c.indexNames(w)
	c.idle(!slices.ContainsFunc(w.Transactions, func(t Transaction) bool { return t.Clients > 0 }), "unless a transaction has clients", "workload.dedicated")
	c.refuse(w.DataPages() > maxDataPages, "the tables and indexes are over the limit of 32 TB", "workload.scale", "workload.table")
	c.idle(w.Scatter && !w.skewed(), "with uniform keys", "workload.scatter")

	used := make([]*Table, 0, 64) // by one transaction so far; most fit on the stack
	for n := range w.Transactions {
		transaction := &w.Transactions[n]
		c.refuse(len(transaction.Statements) == 0, "a transaction needs statements", "workload.transaction")
		c.transaction(w, transaction)
		used = used[:0]
		for i := range transaction.Statements {
			c.verb(&transaction.Statements[i])
			used = c.targets(w, &transaction.Statements[i], used)
		}
	}
	c.refuse(w.totalWeight() == 0, "a workload needs a transaction with a weight above 0, and no clients of its own", "workload.transaction")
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
	refuse(len(t.Index) > t.Indexes, "%q describes more indexes than it has; raise its indexes")
	refuse(int64(t.Partitions) > max(t.RowCount(w.Scale), 1), "%q has more partitions than rows")
	refuse(t.RowSize > 0 && t.RowSpace()*Bytes(t.PageCapacity()) > PageSize, "rows_per_page rows of %q do not fit on a page; lower its row_size, or raise its fillfactor")
	if !hasDDL {
		return // spare a pass over all statements for each table
	}
	if use := w.UseOf(t); use.Has(DDL) {
		refuse(t.Partitions > 0, "create, drop and truncate cannot use %q, which is partitioned")
		refuse(!use.Has(Create), "%q is dropped or truncated, so a statement must create it")
		refuse(use.Has(Reading, Insert, Vacuum) || t.DeadRows > 0,
			"each client has its own copy of %q, which only create, drop and truncate can use; create loads the table's rows")
	}
}

// indexNames refuses a name that would merge two relations in the results.
func (c *checker) indexNames(w *Workload) {
	names := make([]string, 0, 64) // most fit on the stack
	for i := range w.Tables {
		for _, index := range w.Tables[i].Index {
			if index.Name != "" {
				names = append(names, index.Name)
			}
		}
	}
	slices.Sort(names)
	for i, name := range names {
		if t := w.Table(name); i > 0 && name == names[i-1] || t != nil && t.Name == name {
			c.fail(fmt.Sprintf("two tables or indexes are named %q", name), "workload.table")
		}
	}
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
		if t := &w.Transactions[i]; t.mixWeight() > 0 {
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

// dedicated refuses what could not be sampled in good time.
func (c *checker) dedicated(p Point) {
	const leastRate, mostVisits = 20, 100_000_000_000
	w := &p.Workload
	if w.DedicatedClients() == 0 || len(w.Tables) > maxTables {
		return
	}
	c.refuse(w.DedicatedClients() > maxDedicated, "there may be at most 1,000 dedicated clients", "workload.transaction")
	c.refuse(w.OfferedRate(p.Clients) > 0 && w.OfferedRate(p.Clients) < leastRate,
		"beside dedicated clients, the others must ask for at least 20 transactions a second, or too few of theirs would be timed",
		"workload.rate", "workload.think_time", "workload.transaction")
	for i := range w.Transactions {
		t := &w.Transactions[i]
		c.refuse(t.Clients > 0 && w.Length(t) > mostVisits, "a dedicated transaction may visit at most 100,000,000,000 rows or pages", "workload.transaction")
		c.refuseStatement(strings.HasPrefix(t.Name, "transaction "), "%q could be taken for a transaction without a name; call it something else", t.Name)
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
	return w.Keys.Skewed() || w.anyStatement(func(s *Statement) bool { return s.Keys.Skewed() })
}

func (w *Workload) anyStatement(matches func(*Statement) bool) bool {
	for _, transaction := range w.Transactions {
		for i := range transaction.Statements {
			if matches(&transaction.Statements[i]) {
				return true
			}
		}
	}
	return false
}

// oids refuses stated OIDs that overlap, since two relations would then always share a lock partition.
func (c *checker) oids(w *Workload) {
	for i := range w.Tables {
		t := &w.Tables[i]
		for j := 0; t.OID > 0 && len(t.Index) == 0 && j < len(w.Tables); j++ {
			if other := &w.Tables[j]; j != i && other.OID >= t.OID && other.OID <= t.OID+int64(t.Indexes) {
				c.fail(fmt.Sprintf("table %s and its indexes take the OIDs from %d to %d, so table %s cannot have %d",
					t.Name, t.OID, t.OID+int64(t.Indexes), other.Name, other.OID), "workload.table")
				return
			}
		}
	}
}
