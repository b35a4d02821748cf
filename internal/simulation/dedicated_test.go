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
