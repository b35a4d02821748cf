package simulation

import (
	"fmt"
	"math"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest"
)

// agree fails if a figure's interval, widened by that of a longer run, does not hold that run's.
func agree(t *testing.T, short, long results.Figures) {
	t.Helper()
	if gap := math.Abs(short.Throughput - long.Throughput); !(gap <= short.HalfInterval()+long.HalfInterval()) {
		t.Errorf("the shortcut gives %.0f ±%.0f, and the long run %.0f ±%.0f", short.Throughput, short.HalfInterval(), long.Throughput, long.HalfInterval())
	}
}

// The index has 480 inner pages, whose first visits would slow a short run by more than its interval.
func TestACalmPointEndsEarlyWithTheFigureOfALongRun(t *testing.T) {
	t.Parallel()
	cached := []string{"machine.preset=power8-24", "workload.scale=500", "postgres.shared_buffers=8GB"}
	short, long := measure(t, 1, cached...), measure(t, 1, append(cached, "run.min_transactions=100000")...)
	if short.Transactions > 3000 || long.Transactions < 100_000 {
		t.Errorf("%d transactions were measured by default, and %d when asked for 100,000", short.Transactions, long.Transactions)
	}
	agree(t, short, long)
}

func TestOnlyACalmPointEndsEarly(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		clients int
		change  string
	}{
		"a stated length":           {1, "run.min_transactions=20000"},
		"no shortcuts":              {1, "run.shortcuts=false"},
		"a fine precision":          {1, "run.precision=0.002"},
		"writes":                    {1, "workload.preset=simple-update"},
		"more clients than threads": {33, "machine.preset=x86-16"},
	} {
		if f := measure(t, c.clients, "workload.scale=1", "postgres.shared_buffers=32MB", c.change); f.Transactions < 20_000 {
			t.Errorf("with %s, only %d transactions were measured", name, f.Transactions)
		}
	}
}

// Each time that this freelist runs dry, one backend sweeps the pool while the others wait, for about 5% of the time.
func TestSampledRoundsMatchWholeOnes(t *testing.T) {
	t.Parallel()
	fed := []string{"postgres.release=9.4", "postgres.freelist=bgwriter", "postgres.bgwriter_delay=100ms", "workload.scale=150", "postgres.shared_buffers=512MB"}
	sampled, whole := measure(t, 16, fed...), measure(t, 16, append(fed, "run.repeats=1", "run.min_transactions=140000")...)
	if 4*sampled.Transactions > whole.Transactions {
		t.Errorf("sampling timed %d transactions, and whole rounds have %d", sampled.Transactions, whole.Transactions)
	}
	agree(t, sampled, whole)
	simtest.Near(t, "the mean response time", sampled.LatencyMS.Mean, whole.LatencyMS.Mean, 0.03)
	for _, event := range []string{"LWLock:BufFreelistLock", "Client:ClientRead", "CPU"} {
		simtest.Near(t, "the time in "+event, sampled.Time[event], whole.Time[event], 0.1)
	}
}

func TestNoShortcutMissesAKindThatIsLongByItsCPU(t *testing.T) {
	t.Parallel()
	const mix = `transaction = [{ weight = %d, statements = [{ select = "t" }] }, { name = "long", statements = [{ select = "t" }, { cpu = "3ms" }] }]`
	if f := runWorkload(t, 1, plainTable+fmt.Sprintf(mix, 3000), "run.min_transactions=20000", "run.shortcuts=true", "run.repeats=3", "run.precision=0.05"); f.Transactions < 30_000 {
		t.Errorf("%d transactions hold fewer than ten of one in 3,000", f.Transactions)
	}
}
