package scenario

import (
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/scenario/plan"
)

func TestACombinationGetsOneRemarkOrNone(t *testing.T) {
	for text, want := range map[string]string{
		"clients = 10_000": "",
		"clients = 10_000\npostgres.shared_buffers = '128MB'":                      "could pin the whole pool",
		"clients = 8\npostgres.max_connections = 4\nworkload.idle_connections = 2": "must be at least 10",
		"postgres.policy_options.smal_share = 0.2":                                 "did you mean small_share?",
		"postgres.policy_options.small_share = 0.2":                                "no effect with the policy clock-sweep",
		"postgres = { policy = 's3-fifo', policy_options.small_share = 2 }":        "from 0 to 1 for s3-fifo",
		"workload.scatter = false":                                                 "",
		"workload.scatter = true":                                                  "no effect with uniform keys",
		"workload.idle_connections = 100_000":                                      "leaves no page cache",
		"run = { duration = '1s', precision = 0.1 }":                               "run.precision has no effect",
		"postgres = { release = 8.0, clock_hand = 'atomic' }":                      "clock_hand has no effect",
		"postgres = { release = 9.3, num_xloginsert_locks = 4 }":                   "num_xloginsert_locks has no effect",
		"postgres = { release = 8.2, wal_writer_delay = 10 }":                      "wal_writer_delay has no effect",
		"postgres = { release = 15, effective_io_concurrency = 4 }":                "effective_io_concurrency has no effect",
		"postgres = { transaction_buffers = 32, max_clog_buffers = 64 }":           "max_clog_buffers has no effect",
		"postgres = { buffer_mapping = 'global-lock', bulk_read_ring = 'fixed' }":  "bulk_read_ring has no effect",
		"[postgres]\nbtree_root_stays_pinned = true\nbtree_metapage_cache = false": "btree_metapage_cache has no effect",
	} {
		var got []string
		if s, err := Parse(bundled, "a.toml", []byte(text), plan.Overrides{}); err != nil {
			got = strings.Split(err.Error(), "\n")
		} else {
			got = s.Warnings
		}
		if len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}

func TestKeptRootsMayNotPinTheWholePool(t *testing.T) {
	const text = `
		clients = 8
		workload.table = [{ name = "t", rows = 1000, indexes = 20 }]
		workload.transaction = [{ statements = [{ update = "t" }] }]
		postgres.shared_buffers = 51`
	const keep = "postgres.btree_root_stays_pinned=true"
	parse(t, text, plan.Overrides{})
	_, err := Parse(bundled, "roots.toml", []byte(text), plan.Overrides{Set: []string{keep}})
	wantError(t, err, "the kept roots and the clients could pin the whole pool; postgres.shared_buffers must be at least 52 pages")
	parse(t, text, plan.Overrides{Set: []string{keep, "postgres.shared_buffers=52"}})
}

func TestTransactionsTooLongToMeasureAreRefused(t *testing.T) {
	const text = `
		clients = 1
		[[workload.table]]
		name = "t"
		rows = 6_100_000_000
		[[workload.transaction]]
		statements = [{ scan = "t" }]`
	_, err := Parse(bundled, "long.toml", []byte(text), plan.Overrides{})
	wantError(t, err, "visits up to 100000000 rows or pages")
	parse(t, text, plan.Overrides{Set: []string{"run.max_steps=21000000000"}}) // as the message advises
}

func TestASenselessWorkloadIsRefused(t *testing.T) {
	const table = "workload.table = [{ name = 't', rows = 1000 }, { name = 'empty' }]\n"
	for statements, want := range map[string]string{
		"":                                  "a transaction needs statements",
		"{}":                                "a statement needs a table",
		"{ select = 'u' }":                  `names "u", which is not a table; the tables are t, empty`,
		"{ select = 't', delete = 't' }":    "can select or delete, but not both",
		"{ select = 'empty' }":              "so it needs rows and an index",
		"{ update = 't', same_row = true }": "same_row needs an earlier",
		"{ select = 't' }, { update = ['t', 'T'], same_row = true }": `can name "t" only once`,
		"{ create = 't', range = 5 }":                                "create takes the whole table",
		"{ select = 't', follows = 't' }":                            "follows needs an earlier",
		"{ update = 't', lock = 'update' }":                          "lock is for select",
		"{ select = 't', no_room = 0.5 }":                            "no_room is for update",
		"{ drop = 't' }":                                             "a statement must create it",
		"{ create = 't' }, { scan = 't' }":                           "each client has its own copy",
	} {
		_, err := Parse(bundled, "a.toml", []byte(table+"workload.transaction = [{ statements = ["+statements+"] }]"), plan.Overrides{})
		wantError(t, err, want)
	}
}

func TestAnImpossibleCornerCostsOnlyItsOwnPoints(t *testing.T) {
	s := parse(t, "clients = 2\n[sweep]\nmachine.ram = ['64GB', '512GB']\npostgres.shared_buffers = ['1GB', '128GB']", plan.Overrides{})
	var impossible []bool
	for _, p := range s.Points {
		impossible = append(impossible, strings.Contains(p.Impossible, "leaves no page cache"))
	}
	wantEqual(t, "the impossible points", impossible, []bool{false, true, false, false})
	wantEqual(t, "warnings", len(s.Warnings), 1)

	s = parse(t, "clients = [2, 100]\n[sweep]\npostgres.shared_buffers = ['1MB', '1GB']", plan.Overrides{})
	wantEqual(t, "few and many clients on a small pool", []bool{s.Points[0].Impossible != "", s.Points[1].Impossible != ""}, []bool{false, true})

	for text, want := range map[string]string{
		"[sweep]\npostgres.shared_buffers = ['100GB', '128GB']":                                                                      "leaves no page cache",
		"[sweep]\npostgres.num_buffer_partitions = [16, 100]":                                                                        "power of two",
		"[sweep]\nmachine.ram = ['8GB', '16GB']\n[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'\npostgres.shared_buffers = '32GB'": "leaves no page cache",
	} {
		_, err := Parse(bundled, "test.toml", []byte(text), plan.Overrides{})
		wantError(t, err, want)
	}
}

func TestStatedOIDsMayNotOverlap(t *testing.T) {
	_, err := Parse(bundled, "mine.toml", []byte(`workload.table = [{ name = "a", rows = 1, oid = 20000 }, { name = "b", rows = 1, oid = 20001 }]
workload.transaction = [{ statements = [{ select = "a" }] }]`), plan.Overrides{})
	wantError(t, err, "table b cannot have 20001")
}

func TestRowsOfAStatedSizeMustFitTheirPage(t *testing.T) {
	for table, fits := range map[string]bool{"row_size = 1032": true, "row_size = '2kB'": false, "row_size = 1032, fillfactor = 50": false} {
		_, err := Parse(bundled, "mine.toml", []byte(`workload.table = [{ name = "t", rows = 70, rows_per_page = 7, `+table+` }]
workload.transaction = [{ statements = [{ update = "t" }] }]`), plan.Overrides{})
		if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "do not fit on a page") {
			t.Errorf("%s: %v", table, err)
		}
	}
}
