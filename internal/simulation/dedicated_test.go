package simulation

import (
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/simtest"
)

// The report's first half passes through a ring. Its second pushes the look-ups' pages out of the pool.
const nightly = `
table = [{ name = "small", rows = 40_000 }, { name = "large", rows = 300_000, indexes = 2 }]
transaction = [
  { name = "look-up", statements = [{ select = "small" }] },
  { name = "report", clients = 1, statements = [{ scan = "large" }, { select = "large", index = 2, range = 6000 }] },
]`

func beside(t *testing.T, changes ...string) results.Figures {
	return runWorkload(t, 2, nightly, append(changes, "postgres.shared_buffers=1000")...)
}

func TestASampledCycleAgreesWithCyclesThatAreTimedWhole(t *testing.T) {
	t.Parallel()
	whole, sampled := beside(t, "run.max_steps=1000000000"), beside(t, "run.max_steps=1000000", "run.min_transactions=2000")
	if sampled.Transactions > whole.Transactions/4 {
		t.Fatalf("%d transactions were timed, and %d for four whole cycles", sampled.Transactions, whole.Transactions)
	}
	simtest.Near(t, "the throughput", sampled.Throughput, whole.Throughput, 0.03)
	simtest.Near(t, "the look-ups' misses", 1-sampled.Relations["small"].HitRatio, 1-whole.Relations["small"].HitRatio, 0.15)
	simtest.Near(t, "the look-ups' p99", sampled.ByTransaction["look-up"].LatencyMS.P99, whole.ByTransaction["look-up"].LatencyMS.P99, 0.1)
	simtest.Near(t, "the report's time", sampled.ByTransaction["report"].LatencyMS.Mean, whole.ByTransaction["report"].LatencyMS.Mean, 0.05)
}

func TestADedicatedClientIsLeftOutOfThePointsOwnFigures(t *testing.T) {
	with, without := beside(t), beside(t, "workload.dedicated=false")
	own, report := with.ByTransaction["look-up"], with.ByTransaction["report"]
	if own.Throughput != with.Throughput || own.LatencyMS != with.LatencyMS || report.Clients != 1 {
		t.Errorf("the point has %v and %+v, and its kinds %+v", with.Throughput, with.LatencyMS, with.ByTransaction)
	}
	if _, ran := without.ByTransaction["report"]; ran || without.Relations["large"].AccessesPerTxn > 0 || without.Relations["small"].HitRatio < 0.999 {
		t.Errorf("without the report: %+v", without.Relations)
	}
	if ratio := with.Relations["small"].HitRatio; ratio > 0.97 {
		t.Errorf("beside the report the look-ups still find %.3f of their pages", ratio)
	}
}

func TestADedicatedTransactionIsMeasuredHoweverSlow(t *testing.T) {
	t.Parallel()
	steady := beside(t).ByTransaction["report"].LatencyMS.Mean
	simtest.Near(t, "its time under a shorter duration", beside(t, "run.duration=2ms").ByTransaction["report"].LatencyMS.Mean, steady, 0.1)
	simtest.Near(t, "its time under a long duration", beside(t, "run.duration=1h", "run.max_steps=1000000").ByTransaction["report"].LatencyMS.Mean, steady, 0.3)

	// Each scan of 16,394 pages takes a few microseconds a page.
	endless := strings.Replace(strings.Replace(nightly, `{ scan = "large" }`, `{ scan = "large", loops = 1_000_000 }`, 1), "300_000", "1_000_000", 1)
	if hours := runWorkload(t, 2, endless, "run.max_steps=1000000").ByTransaction["report"].LatencyMS.Mean / 3.6e6; hours < 5 || hours > 100 {
		t.Errorf("a million scans take %.1f hours", hours)
	}
}

func TestTheKindsOfAMixAddUp(t *testing.T) {
	f := runWorkload(t, 4, plainTable+`transaction = [
  { name = "short", weight = 2, statements = [{ select = "t" }] },
  { name = "short", statements = [{ select = "t", index = 2 }] },
  { statements = [{ select = "t", loops = 100 }] },
]`, "run.min_transactions=8000")
	short, long := f.ByTransaction["short"], f.ByTransaction["transaction 3"]
	simtest.Near(t, "the sum", short.Throughput+long.Throughput, f.Throughput, 1e-9)
	simtest.Near(t, "the short ones' share", short.Throughput/f.Throughput, 0.75, 0.03)
	simtest.Near(t, "the mean", (short.Throughput*short.LatencyMS.Mean+long.Throughput*long.LatencyMS.Mean)/f.Throughput, f.LatencyMS.Mean, 1e-4)
	if long.LatencyMS.P50 < 2*short.LatencyMS.P99 {
		t.Errorf("%+v and %+v", short, long)
	}
}

// withReports has look-ups in a small table, and some dedicated transactions.
func withReports(t *testing.T, mix, reports string, changes ...string) results.Figures {
	const tables = `table = [{ name = "a", rows = 20_000 }, { name = "b", rows = 1_000_000 }]`
	text := tables + "\ntransaction = [{ statements = [{ " + mix + ` = "a" }] }, ` + reports + "]"
	return runWorkload(t, 2, text, append([]string{"run.max_steps=1000000"}, changes...)...)
}

func report(name, statements string) string {
	return `{ name = "` + name + `", clients = 1, statements = [` + statements + "] },"
}

func TestASampledTransactionTakesItsOwnTimeWhateverElseRuns(t *testing.T) {
	t.Parallel()
	scan := report("scan", `{ scan = "b" }`)
	alone := withReports(t, "select", scan)
	ms := alone.ByTransaction["scan"].LatencyMS.Mean
	for _, statements := range []string{`{ scan = "b" }, { cpu = "2s" }`, `{ scan = "b", cpu = "2s" }`} {
		simtest.Near(t, statements, withReports(t, "select", report("scan", statements)).ByTransaction["scan"].LatencyMS.Mean, ms+2000, 0.12) // a busy machine's clock is slower
	}
	// The other one cannot be cut, so each pause waits for it.
	both := withReports(t, "select", scan+`{ name = "slow", clients = 2, statements = [{ update = "a", cpu = "20ms" }] }`)
	simtest.Near(t, "the scan beside another", both.ByTransaction["scan"].LatencyMS.Mean, ms, 0.15)
	simtest.Near(t, "the clients' share of waiting", both.Time["Client:ClientRead"], alone.Time["Client:ClientRead"], 0.15)
	simtest.Near(t, "their fast-path locks", alone.PerTxn["fast_path_locks"], 5, 0.02)
}

func TestARateLimitHoldsBesideASampledTransaction(t *testing.T) {
	t.Parallel()
	simtest.Near(t, "the rate", withReports(t, "select", report("scan", `{ scan = "b", loops = 100 }`), "workload.rate=2000").Throughput, 2000, 0.1)
}

func TestADedicatedUpdateHoldsItsRowLocksToItsEnd(t *testing.T) {
	t.Parallel()
	f := withReports(t, "update", report("batch", `{ update = "a", range = 20_000 }`), "run.start=prewarmed", "run.min_transactions=20")
	if waited, batch := f.LatencyMS.P99, f.ByTransaction["batch"].LatencyMS.Mean; f.LimitedBy != "Lock:transactionid" || waited < batch/2 {
		t.Errorf("limited by %s; the slowest updates take %.1f ms, and the batch %.1f", f.LimitedBy, waited, batch)
	}
}

// Share-lockers do not queue behind a waiting writer, so with enough of them the row is never free.
func TestARunEndsThoughItsDedicatedClientIsStarved(t *testing.T) {
	t.Parallel()
	const starved = `
table = [{ name = "t", rows = 1 }]
transaction = [
  { name = "reader", statements = [{ select = "t", lock = "share" }, { cpu = "1ms" }] },
  { name = "writer", clients = 1, statements = [{ update = "t" }] },
]`
	for _, c := range []struct {
		clients int
		ends    bool
	}{{1, true}, {8, false}} {
		f := runWorkload(t, c.clients, starved, "run.repeats=1", "run.max_steps=300000")
		_, timed := f.ByTransaction["writer"]
		if warned := strings.Contains(strings.Join(f.Warnings, ""), `"writer" got no further`); f.Throughput == 0 || timed != c.ends || warned == c.ends {
			t.Errorf("%d clients: %+v, with the warnings %q", c.clients, f.ByTransaction, f.Warnings)
		}
	}
}
