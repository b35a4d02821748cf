package settings

import (
	"fmt"
	"slices"
	"strings"
)

func (c *checker) workload(w *Workload) {
	c.refuse(len(w.Tables) > maxTables, fmt.Sprintf("a workload may have at most %d tables", maxTables), "workload.table")
	if len(w.Tables) > maxTables {
		return
	}
	for i := range w.Tables {
		t := &w.Tables[i]
		c.refuse(t.Name == "", "a table needs a name", "workload.table")
		if w.Table(t.Name) != t {
			c.refuse(true, fmt.Sprintf("there are two tables named %q", t.Name), "workload.table")
		}
		c.table(w, t)
	}
	c.refuse(w.DataPages() > maxDataPages, "the tables and indexes are over the limit of 32 TB", "workload.scale", "workload.table")
	c.idle(w.Scatter && !w.skewed(), "with uniform keys", "workload.scatter")

	weights := 0.0
	for _, transaction := range w.Transactions {
		weights += transaction.Weight
		c.refuse(len(transaction.Statements) == 0, "a transaction needs statements", "workload.transaction")
		var used []*Table
		for _, s := range transaction.Statements {
			c.statement(w, s, &used)
		}
	}
	c.refuse(weights == 0, "a workload needs a transaction with a weight above 0", "workload.transaction")
}

const maxTables = 1000

// Limits that keep xids within 32 bits, and the terminals' queue in memory.
const (
	maxLoadedXids = 2_000_000_000
	maxTerminals  = 10_000_000
)

func (c *checker) table(w *Workload, t *Table) {
	refuse := func(wrong bool, format string) {
		c.refuse(wrong, fmt.Sprintf(format, t.Name), "workload.table", "workload.transaction", "workload.scale")
	}
	use := w.UseOf(t)
	if use.Has(Create, Drop, Truncate) {
		refuse(!use.Has(Create), "%q is dropped or truncated, so a statement must create it")
		refuse(use.Has(Select, Update, Insert, Delete, Scan),
			"each client has its own copy of %q, which only create, drop and truncate can use; create loads the table's rows")
	}
	refuse(t.XidsPerRow > 0 && t.RowCount(w.Scale) > maxLoadedXids/t.XidsPerRow, "loading %q would take over 2,000,000,000 xids; lower xids_per_row")
}

func (c *checker) statement(w *Workload, s Statement, used *[]*Table) {
	refuse := func(wrong bool, format string, args ...any) {
		c.refuse(wrong, fmt.Sprintf(format, args...), "workload.transaction", "workload.table")
	}
	actions := s.Actions()
	if len(actions) == 0 {
		refuse(true, `a statement needs a table, as in { select = ["orders"] }`)
		return
	}
	verb, last := actions[0].Verb, actions[len(actions)-1].Verb
	refuse(verb != last, "a statement can %s or %s, but not both; write two statements", verb, last)
	refuse(s.ChangesIndex && verb != Update, "changes_index is for update, not %s", verb)
	refuse(!verb.FindsRows() && (s.SameRow || s.Newest > 0 || s.Keys.Shape != ""), "%s draws no key, so it takes none of keys, same_row and newest", verb)
	refuse(s.SameRow && s.Newest > 0, "a statement can have same_row or newest, but not both")
	refuse(s.Range > 0 && (verb == Scan || verb == Create || verb == Drop), "%s takes the whole table, so it has no range", verb)
	refuse(verb != Truncate && float64(max(s.Range, 1))*float64(s.Loops*s.Groups) > maxStatementRows,
		"range, loops and groups come to over the limit of 10,000,000 rows in one statement")
	earlier := *used
	for _, action := range actions {
		t := w.Table(action.Table)
		if t == nil {
			refuse(true, "a statement names %q, which is not a table; the tables are %s", action.Table, w.tableNames())
			continue
		}
		if verb.FindsRows() && (t.Indexes == 0 || t.RowCount(w.Scale) == 0 && s.Newest == 0 && !s.SameRow) {
			c.refuse(true, fmt.Sprintf("rows of %q are looked up by key, so it needs rows and an index", t.Name), "workload.table", "workload.transaction")
		}
		refuse(s.SameRow && !slices.Contains(earlier, t), "same_row needs an earlier select, update, insert or delete of %q in the transaction", t.Name)
		refuse(s.SameRow && slices.Contains((*used)[len(earlier):], t), "a statement with same_row can name %q only once", t.Name)
		if verb != Scan {
			*used = append(*used, t)
		}
	}
}

const maxStatementRows = 10_000_000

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
		c.refuse(true, fmt.Sprintf("a transaction visits up to %.0f rows or pages, so measuring at clients = %d takes over %.0f steps; "+
			"shorten it, or raise run.max_steps to that if you can wait", longest, p.Clients, steps),
			"workload.transaction", "workload.table", "workload.scale", "run.max_steps", "clients")
	}
}

// writes checks the settings that matter only to a workload that changes pages, or has idle time.
func (c *checker) writes(p Point) {
	w, pg := &p.Workload, &p.Postgres
	c.idle(pg.CheckpointSegments > 0, "while postgres.checkpoint_segments is set, as it is before 9.5", "postgres.max_wal_size", "postgres.secondary_checkpoint")
	c.idle(pg.RelationLists, "with relation_lists", "postgres.drop_buffers")
	c.idle(pg.DropBuffers != DropByProbes, `unless postgres.drop_buffers is "probe"`, "postgres.drop_probe_limit")
	c.refuse(w.TerminalsPerScale*w.Scale > maxTerminals, "there may be at most 10,000,000 terminals", "workload.terminals_per_scale", "workload.scale")
	c.refuse(w.Unit == NOTPM && len(w.Transactions) > 0 && w.Transactions[0].Weight == 0,
		"NOTPM counts the first transaction, so that needs a weight above 0", "workload.unit", "workload.transaction")
	if backends := p.Clients + w.IdleConnections; w.IdleConnections > 0 && pg.MaxConnections > 0 && pg.MaxConnections < backends {
		c.refuse(true, fmt.Sprintf("with the idle connections, postgres.max_connections must be at least %d", backends),
			"postgres.max_connections", "workload.idle_connections")
	}
	if p.Run.Start == Steady && slices.ContainsFunc(w.Tables, func(t Table) bool { return t.XidsPerRow > 0 }) {
		c.problems = append(c.problems, Problem{
			Keys: []string{"workload.table", "workload.preset", "run.start"}, Warning: true,
			Message: `in the steady state every loaded row has its hint bit; for xids_per_row to matter, set run.start to "cold" or "prewarmed"`,
		})
	}
}

func (w *Workload) tableNames() string {
	var names []string
	for _, t := range w.Tables {
		names = append(names, t.Name)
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
