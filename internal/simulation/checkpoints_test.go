package simulation

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/sim"
)

// runThrough times real checkpoint cycles, step by step from the warm state, and measures the later ones.
func runThrough(t *testing.T, clients, settling, measured int, changes ...string) results.Figures {
	p := bundled.Point(t, clients, changes...)
	state, err := new(Simulator).warmStateFor(t.Context(), warmPoint(p))
	if err != nil {
		t.Fatal(err)
	}
	w, total := newWorld(t.Context(), p, 1, Observer{}), newTally()
	cycles := func(n int) {
		c := w.Server.Checkpointer
		c.AtStart = w.Machine.Stop
		last := c.Started + int64(n)
		w.runUntil(sim.Horizon, seldom, func() bool { return c.Started == last })
	}
	if err := w.guard(func() {
		state.restore(w, 0)
		w.start()
		cycles(settling)
		newTally().add(w, nil)
		total.add(w, []batch{w.during(func() { cycles(measured) })})
	}); err != nil {
		t.Fatal(err)
	}
	total.checkpoints.onSchedule = false // these were counted
	return total.figures(p)
}

// smallWrites has cycles of some 20,000 transactions, which can still be timed whole.
var smallWrites = []string{
	"workload.preset=simple-update", "workload.scale=10", "workload.cpu_per_transaction=2ms", "postgres.shared_buffers=256MB",
	"postgres.checkpoint_timeout=5s", "machine.disk=cloud-ssd", "machine.disk.channels=1", "machine.dirty_expire=5s",
}

var smallPool = []string{"machine.wal_disk=nvme", "postgres.shared_buffers=16MB", "machine.ram=512MB"}

// busyWrites is the example slow-checkpoints at a fifth of its size.
var busyWrites = []string{
	"workload.preset=simple-update", "workload.scale=10", "postgres.shared_buffers=200MB", "postgres.max_wal_size=224MB",
	"machine.ram=2400MB", "machine.dirty_ratio=4", "machine.dirty_background_ratio=2", "machine.disk=cloud-ssd", "machine.disk.channels=2",
}

func smallWith(changes ...string) []string { return slices.Concat(smallWrites, changes) }
func busyWith(changes ...string) []string  { return slices.Concat(busyWrites, changes) }

var slowDisks = []struct {
	name    string
	clients int
	changes []string
	quick   bool
	// late says that checkpoints start much further apart than the settings ask.
	late bool
}{
	{"only checkpoints wait", 8, smallWith("machine.disk=hdd", "machine.disk.bandwidth=20MB", "machine.wal_disk=nvme", "postgres.max_wal_size=96MB"), true, true},
	{"an fsync stalls the flushes", 8, smallWith("postgres.release=9.5", "postgres.checkpoint_timeout=10s", "machine.dirty_expire=30s"), true, false},
	{"flushes queue behind them", 8, smallWith("postgres.checkpoint_timeout=15s"), false, false},
	{"WAL starts them", 8, smallWith("postgres.checkpoint_timeout=5min", "postgres.max_wal_size=160MB"), false, false},
	{"evicting backends are throttled", 8, smallWith(append([]string{"machine.reserved_ram=280MB", "machine.disk.latency=2ms"}, smallPool...)...), false, true},
	{"reads queue behind them", 8, smallWith(append([]string{"machine.reserved_ram=350MB", "machine.disk.channels=2"}, smallPool...)...), false, false},
	{"unsorted, and half evicted", 8, smallWith("machine.wal_disk=nvme", "postgres.shared_buffers=128MB", "postgres.checkpoint_sorts=false"), false, true},
	{"many flushes queue behind them", 64, busyWith(), false, false},
	{"many backends are throttled", 64, busyWith("machine.wal_disk=nvme", "postgres.shared_buffers=26MB"), false, true},
	{"a load evicts where the checkpointer writes", 16, []string{"machine.preset=skylake-48", "workload.preset=bulk-load", "postgres.shared_buffers=512MB"}, false, true},
}

var allWhole = flag.Bool("whole", false, "compare all scaled checkpoint cycles with whole ones, which takes some minutes")

func TestScaledCheckpointsMatchWholeOnes(t *testing.T) {
	for _, c := range slowDisks {
		t.Run(c.name, func(t *testing.T) {
			if !c.quick && !*allWhole {
				t.Skip("run it with -whole")
			}
			t.Parallel()
			whole := runThrough(t, c.clients, 4, 2, c.changes...)
			length := []string{"run.precision=0.02"} // one short repeat varies by 4% where the kernel throttles
			if !*allWhole {
				length = []string{"run.precision=0.1", "run.repeats=1", "run.min_transactions=1000"}
			}
			p := bundled.Point(t, c.clients, append(c.changes, length...)...)
			scaled, err := new(Simulator).Observe(t.Context(), p, Observer{Done: func(w *World) {
				if !w.scalesCheckpoints() {
					t.Error("the cycle was not scaled")
				}
			}})
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range []results.Figures{whole, scaled} {
				t.Logf("%.0f tps, %.0f transactions in a cycle, %.3f images and %.3f of the checkpointer's writes for each, %d steps",
					f.Throughput, 1/f.PerTxn["checkpoints"], f.PerTxn["wal_fpi"], f.PerTxn["checkpointer_writes"], f.Steps)
			}
			simtest.Near(t, "throughput", scaled.Throughput, whole.Throughput, 0.1)
			simtest.Near(t, "checkpoints", scaled.PerTxn["checkpoints"], whole.PerTxn["checkpoints"], 0.15)
			added := whole.PerTxn["extended_pages"] // beside a load's pages, a few images or writes do not matter
			simtest.Near(t, "images", added+scaled.PerTxn["wal_fpi"], added+whole.PerTxn["wal_fpi"], 0.15)
			few := 0.1 + added // or where evictions leave next to nothing
			simtest.Near(t, "the checkpointer's writes", few+scaled.PerTxn["checkpointer_writes"], few+whole.PerTxn["checkpointer_writes"], 0.1)
			if warned := strings.Contains(strings.Join(scaled.Warnings, ""), "checkpoints fall behind"); warned != c.late {
				t.Errorf("the warnings are %q", scaled.Warnings)
			}
		})
	}
}

// Most of this table's pages have been in the pool for too long to be dirty in the kernel. The scaled cycle is too short here, and is not compared.
func TestScaledCheckpointsThrottleAPoolThatHoldsMostOfItsTable(t *testing.T) {
	if !*allWhole {
		t.Skip("run it with -whole")
	}
	changes := busyWith("machine.wal_disk=nvme", "postgres.shared_buffers=96MB", "run.precision=0.05",
		`workload.table=[{name="t", rows=1000000, fillfactor=80}]`, `workload.transaction=[{statements=[{update="t"}]}]`)
	scaled, err := new(Simulator).Observe(t.Context(), bundled.Point(t, 64, changes...), Observer{})
	if err != nil {
		t.Fatal(err)
	}
	simtest.Near(t, "throughput", scaled.Throughput, runThrough(t, 64, 4, 2, changes...).Throughput, 0.1)
}

func TestADiskThatKeepsUpNeedsNoScaledCheckpoints(t *testing.T) {
	p := bundled.Point(t, 8, smallWith("machine.disk=nvme", "machine.disk.channels=18", "run.precision=0.1", "run.repeats=1", "run.min_transactions=1000")...)
	f, err := new(Simulator).Observe(t.Context(), p, Observer{Done: func(w *World) {
		if w.scalesCheckpoints() {
			t.Error("the cycle was scaled")
		}
	}})
	if err != nil || len(f.Warnings) > 0 {
		t.Error(err, f.Warnings)
	}
}
