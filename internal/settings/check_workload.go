package settings

import (
	"fmt"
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
	}
	c.refuse(w.DataPages() > maxDataPages, "the tables and indexes are over the limit of 32 TB", "workload.scale", "workload.table")
	c.idle(!w.skewed(), "with uniform keys", "workload.scatter")

	weights := 0.0
	for _, transaction := range w.Transactions {
		weights += transaction.Weight
		c.refuse(len(transaction.Statements) == 0, "a transaction needs statements", "workload.transaction")
		for _, s := range transaction.Statements {
			c.statement(w, s)
		}
	}
	c.refuse(weights == 0, "a workload needs a transaction with a weight above 0", "workload.transaction")
}

const maxTables = 1000

func (c *checker) statement(w *Workload, s Statement) {
	c.refuse(len(s.Select) == 0, `a statement needs a table, as in { select = ["orders"] }`, "workload.transaction")
	for _, name := range s.Select {
		switch t := w.Table(name); {
		case t == nil:
			c.refuse(true, fmt.Sprintf("a statement names %q, which is not a table; the tables are %s", name, w.tableNames()),
				"workload.transaction", "workload.table")
		case t.Indexes == 0 || t.RowCount(w.Scale) == 0:
			c.refuse(true, fmt.Sprintf("rows of %q are looked up by key, so it needs rows and an index", name),
				"workload.table", "workload.transaction")
		}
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
