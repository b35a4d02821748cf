package scenarios

import (
	"strings"
	"testing"
)

func TestACombinationGetsOneRemarkOrNone(t *testing.T) {
	for text, want := range map[string]string{
		"clients = 10_000": "",
		"clients = 10_000\npostgres.shared_buffers = '128MB'":                     "could pin the whole pool",
		"workload.scatter = false":                                                "",
		"workload.scatter = true":                                                 "no effect with uniform keys",
		"workload.idle_connections = 100_000":                                     "leaves no page cache",
		"run = { duration = '1s', precision = 0.1 }":                              "run.precision has no effect",
		"postgres = { release = 8.0, clock_hand = 'atomic' }":                     "clock_hand has no effect",
		"postgres = { release = 9.3, num_xloginsert_locks = 4 }":                  "num_xloginsert_locks has no effect",
		"postgres = { release = 8.2, wal_writer_delay = 10 }":                     "wal_writer_delay has no effect",
		"postgres = { release = 15, effective_io_concurrency = 4 }":               "effective_io_concurrency has no effect",
		"postgres = { transaction_buffers = 32, max_clog_buffers = 64 }":          "max_clog_buffers has no effect",
		"postgres = { buffer_mapping = 'global-lock', bulk_read_ring = 'fixed' }": "bulk_read_ring has no effect",
	} {
		var got []string
		if s, err := Parse("a.toml", []byte(text), Overrides{}); err != nil {
			got = strings.Split(err.Error(), "\n")
		} else {
			got = s.Warnings
		}
		if len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}
