package simulation

import (
	"testing"

	"github.com/bufsim/bufsim/internal/simtest"
)

// The accesses are from pg_statio on PostgreSQL 15.18, where one pgbench client called HammerDB's procedures 4,600 times in
// its mix, after as many of warm-up, in three warehouses. Relations with under four accesses count only towards the sum.
func TestTPROCCMatchesHammerDBsProcedures(t *testing.T) {
	t.Parallel()
	f := brief(t, 1, "workload.preset=tprocc", "workload.scale=3", "postgres.release=15", "postgres.shared_buffers=256MB",
		"postgres.synchronous_commit=off", "run.min_transactions=4000", "run.max_steps=20000000")
	for name, want := range map[string]float64{
		"customer": 9.93, "customer_i1": 5.17, "item": 4.29, "item_i1": 8.60, "orders_i1": 4.46,
		"order_line": 17.99, "order_line_i1": 17.56, "stock": 22.01, "stock_i1": 39.11,
	} {
		t.Logf("%s: %.2f / %.2f", name, f.Relations[name].AccessesPerTxn, want)
		simtest.Near(t, "accesses to "+name, f.Relations[name].AccessesPerTxn, want, 0.2)
	}
	t.Logf("all: %.1f", accesses(f))
	simtest.Near(t, "accesses", accesses(f), 146.3, 0.1)
}

// The accesses are from pg_statio on PostgreSQL 15.18, over 4,000 prepared queries. The first few are planned, which adds a little.
func TestStarJoinMatchesRealPostgreSQL(t *testing.T) {
	t.Parallel()
	f := brief(t, 1, "workload.preset=star-join", "workload.scale=20", "postgres.release=15")
	for name, want := range map[string]float64{"t": 1.03, "t_pkey": 3, "t_idx2": 0, "d1": 1, "d1_pkey": 2.01, "d10": 1, "d10_pkey": 2.01} {
		simtest.Near(t, "accesses to "+name, f.Relations[name].AccessesPerTxn, want, 0.04)
	}
}
