package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// slowLog makes page images matter, since its WAL disk takes only 100 MB a second.
var slowLog = []string{
	"machine.wal_disk.preset=sata-ssd", "machine.wal_disk.bandwidth=100MB", "postgres.shared_buffers=512MB", "postgres.max_wal_size=256MB",
	"workload.preset=simple-update", "workload.scale=20", "run.max_steps=3000000", "run.min_transactions=9000",
}

func TestASteadyRunSamplesTheWholeCheckpointCycle(t *testing.T) {
	t.Parallel()
	usual := measure(t, 8, slowLog...)
	if images := usual.PerTxn["wal_fpi"]; images < 0.5 {
		t.Fatalf("a transaction logs only %.2f page images", images)
	}
	for _, change := range []string{"run.duration=200ms", "run.duration=1h", "run.repeats=1"} {
		other := measure(t, 8, append(slices.Clone(slowLog), change)...)
		simtest.Near(t, "throughput with "+change, other.Throughput, usual.Throughput, 0.07)
		simtest.Near(t, "images with "+change, other.PerTxn["wal_fpi"], usual.PerTxn["wal_fpi"], 0.07)
	}
}

func TestAShortBurstOfImagesIsNotMissed(t *testing.T) {
	t.Parallel()
	f := measure(t, 8, append(slices.Clone(slowLog), "postgres.max_wal_size=10GB", "postgres.checkpoint_timeout=60s")...)
	const accountPages = 32787 // each has one image in each cycle
	simtest.Near(t, "images in a cycle", f.PerTxn["wal_fpi"]*f.Throughput*60, accountPages, 0.25)
}

func repeatsAt(rates ...[]float64) (repeats [][]batch) {
	for _, own := range rates {
		var batches []batch
		for _, rate := range own {
			batches = append(batches, batch{rate, sim.Second})
		}
		repeats = append(repeats, batches)
	}
	return repeats
}

func TestOnlyRepeatsThatLieApartAreTwoStates(t *testing.T) {
	for name, c := range map[string]struct {
		repeats [][]batch
		want    []results.State
	}{
		"apart":  {repeatsAt([]float64{59, 61}, []float64{16, 18}, []float64{57, 59}), []results.State{{Throughput: 17, Repeats: 1}, {Throughput: 59, Repeats: 2}}},
		"close":  {repeatsAt([]float64{59, 61}, []float64{49, 51}), nil},
		"noisy":  {repeatsAt([]float64{1, 39}, []float64{5, 75}), nil},
		"single": {repeatsAt([]float64{10, 60}), nil},
	} {
		if got := statesOf(c.repeats); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestADurationOfFewTransactionsStillCoversTheCycle(t *testing.T) {
	t.Parallel()
	images := func(duration string) float64 {
		return measure(t, 1, "workload.preset=simple-update", "workload.scale=2", "machine.disk=hdd-2", "postgres.shared_buffers=64MB",
			"run.max_steps=1000000", "run.duration="+duration).PerTxn["wal_fpi"]
	}
	simtest.Near(t, "images in 2 s", images("2s"), images("20s"), 0.25)
}

func TestAStallFindsTheOtherState(t *testing.T) {
	t.Parallel()
	// A join of 11 tables either spins on SInvalReadLock or queues on a lock partition.
	var tables, names []string
	for i := range 11 {
		tables, names = append(tables, fmt.Sprintf(`{name="t%d", rows=1000}`, i)), append(names, fmt.Sprintf(`"t%d"`, i))
	}
	f := measure(t, 64, "machine.preset=broadwell-44", "postgres.release=8.4", "workload.protocol=prepared", "workload.cpu_per_transaction=84us",
		"workload.table=["+strings.Join(tables, ",")+"]", "workload.transaction=[{statements=[{select=["+strings.Join(names, ",")+"]}]}]",
		"run.min_transactions=1500", "run.max_steps=2000000")
	if len(f.States) != 2 || !strings.Contains(strings.Join(f.Warnings, ""), "two stable states") {
		t.Errorf("the repeats gave %.0f, the states %v and the warnings %q", f.Repeats, f.States, f.Warnings)
	}
}

func TestARepeatRunsOnUntilAPassingStateEnds(t *testing.T) {
	const ms = sim.Millisecond
	for _, lasts := range []sim.Time{100 * ms, 10 * sim.Second} {
		w := newWorld(t.Context(), smallPoint(t, "postgres.release=7.4"), 1, Observer{})
		var waited sim.Time
		var before, after float64
		err := w.guard(func() {
			w.start()
			before = w.leadIn()
			classes := w.Server.Classes()
			classes[slices.IndexFunc(classes, func(c *lock.Class) bool { return c.Name == "LWLock:BufMgrLock" })].StallNextHolder(lasts)
			waited = w.during(func() { after = w.outlastStall(before, before/2) }).length
		})
		least, recovered := min(lasts, stableTime), after > before/apart
		if err != nil || waited < least || waited > 2*least || recovered != (lasts < stableTime) {
			t.Errorf("a state of %v: after %v the rate is %.0f, from %.0f; %v", lasts, waited, after, before, err)
		}
	}
}
