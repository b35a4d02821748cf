package simulation

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

// randomScenario returns a small pool under a random design and a random read-write workload.
func randomScenario(seed sim.Seed) string {
	r := seed.Stream()
	pick := func(choices ...string) string { return choices[r.Below(int64(len(choices)))] }
	var s strings.Builder
	fmt.Fprintf(&s, "clients = %s\n[machine]\npreset = %q\ndisk = %q\n", pick("1", "3", "8", "16"), pick("x86-16", "itanium-4"), pick("nvme", "raid-8"))
	release := pick("7.4", "8.0", "8.1", "8.3", "9.2", "9.5", "9.6", "13", "15", "17", "18", "19")
	fmt.Fprintf(&s, "[postgres]\nrelease = %q\nshared_buffers = %s\n", release, pick("72", "100", "400"))
	fmt.Fprintf(&s, "checkpoint_timeout = \"1s\"\ncheckpoint_segments = 1\ndeadlock_timeout = \"2ms\"\nbgwriter_delay = \"10ms\"\n")
	fmt.Fprintf(&s, "relation_lists = %s\ndrop_buffers = %q\n", pick("true", "false", "false"), pick("scan", "probe", "locked-scan"))
	if release[0] != '7' && release != "8.0" && release != "8.1" {
		fmt.Fprintf(&s, "synchronous_commit = %q\n", pick("on", "off"))
	}
	if r.Below(2) == 0 {
		fmt.Fprintf(&s, "policy = %q\n", pick("clock-sweep", "arc-8.0", "2q-8.0", "lru", "fifo", "clock", "arc", "2q", "sieve", "s3-fifo"))
	}
	fmt.Fprintf(&s, "[run]\nrepeats = 1\nmin_transactions = 150\nprecision = 1\nmax_steps = 200000\nstart = %q\n%s\n",
		pick("cold", "cold", "prewarmed", "steady"), pick("", "", "duration = 3"))
	fmt.Fprintf(&s, "[workload]\nkeys = %q\n%s\n", pick("uniform", "zipfian(1.5)", "nurand(255)"), pick("", "", "think_time = \"1ms\"", "rate = 3000"))
	for _, name := range []string{"a", "b"} {
		fmt.Fprintf(&s, "[[workload.table]]\nname = %q\nrows = %s\nrows_per_page = %s\nindexes = %s\nkeys_per_leaf = %s\nfillfactor = %s\ngroup_rows = %q\nxids_per_row = %q\n",
			name, pick("1", "30", "3000"), pick("3", "20", "200"), pick("1", "3"), pick("4", "366"), pick("100", "70"), pick("all", "10"), pick("none", "5000"))
	}
	fmt.Fprint(&s, "[[workload.table]]\nname = \"own\"\nrows = 600\n")
	fmt.Fprint(&s, "[[workload.transaction]]\nweight = 0.1\nstatements = [{create = \"own\"}, {truncate = \"own\", range = 100}, {create = \"own\"}, {drop = \"own\"}]\n")
	for range 1 + r.Below(3) {
		fmt.Fprintf(&s, "[[workload.transaction]]\nfunction = %s\nstatements = [", pick("true", "false"))
		for range 1 + r.Below(3) {
			fmt.Fprintf(&s, pick(`{select = %q, range = 7}, `, `{update = %q}, `, `{update = %q, loops = 2, changes_index = true}, `, `{update = %q, newest = 3, range = 3}, `,
				`{insert = %[1]q}, {update = %[1]q, same_row = true}, `, `{delete = %q, groups = 2}, `, `{scan = %q}, `), pick("a", "b"))
		}
		fmt.Fprint(&s, "]\n")
	}
	return s.String()
}

// watchEvictions fails the test if a page that was logged leaves the pool with
// no write in between. It samples at every access, apart from the buffer manager's own checks.
func watchEvictions(t *testing.T, w *World) {
	buffers, own := w.Server.Buffers, w.Server.Catalog.Table("own").Number
	before := make([]buffer.Header, buffers.Pool.Size())
	writes := []*int64{w.Server.Counter("backend_writes"), w.Server.Counter("bgwriter_writes"), w.Server.Counter("checkpointer_writes")}
	var written int64
	buffers.Trace = func(buffer.Tag) {
		now := *writes[0] + *writes[1] + *writes[2]
		for id, h := range buffers.Pool.Headers() {
			was := before[id]
			if now == written && was.Flags&(buffer.Dirty|buffer.IOInProgress) == buffer.Dirty && was.Tag != h.Tag && was.Tag.Relation() < own {
				t.Fatalf("dirty block %d of relation %d left the pool, and nothing was written", was.Tag.Block(), was.Tag.Relation())
			}
			if h.Flags&(buffer.Valid|buffer.Dirty) == buffer.Valid && h.Pins == 0 && !w.Server.Methods.Log.Flushed(buffers.LSN(buffer.ID(id))) && was.Flags&buffer.IOInProgress != 0 {
				t.Fatalf("block %d of relation %d was written before its WAL", h.Tag.Block(), h.Tag.Relation())
			}
			before[id] = h
		}
		written = now
	}
}

func TestRandomWorkloadsEndAndKeepTheirPagesSafe(t *testing.T) {
	for seed := range sim.Seed(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			text := randomScenario(seed)
			s, err := scenarios.Parse("random.toml", []byte(text), scenarios.Overrides{})
			if err != nil {
				t.Fatal(err, text)
			}
			run := func() results.Figures {
				f, err := new(Simulator).Observe(t.Context(), s.Points[0].Point, Observer{Measuring: func(w *World) { watchEvictions(t, w) }})
				if err != nil || !(f.Throughput > 0) {
					t.Fatal(f.Throughput, err, "\n", text)
				}
				return f
			}
			if first := run(); seed%8 == 0 && !reflect.DeepEqual(first, run()) {
				t.Error("a second run gave other figures\n", text)
			}
		})
	}
}
