package simulation

import (
	"fmt"
	"math"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// A kind of transaction may be so rare that a run never draws it, and yet so long that it matters.
// The run then looks steady and is too fast. So it goes on until each such kind should have come up.

var (
	enoughDraws = basis.Estimated(10.0, "how often a rare kind of transaction should have come up")
	commonShare = basis.Estimated(0.02, "the share from which any run that settles draws a kind of transaction often enough")
)

// rarestKind returns the index of the rarest kind of transaction that may have a fair part of the
// work, that part, and the transactions that hold enough of that kind. rate is that of the run so far.
func rarestKind(p settings.Point, rate float64) (index int, part, needed float64) {
	w := &p.Workload
	if len(w.Transactions) == 1 || rate <= 0 {
		return 0, 0, 0
	}
	usual, visit := float64(min(p.Clients, p.Machine.Threads()))/rate, visitTime(p)
	for i := range w.Transactions {
		t := &w.Transactions[i]
		share := w.Share(t)
		if share == 0 {
			continue
		}
		stated := t.Sleeps().Seconds()
		for j := range t.Statements {
			stated += t.Statements[j].CPU.Seconds()
		}
		added := float64(share * (float64(w.Length(t)*visit) + stated))
		if own := added / (usual + added); own > p.Run.Precision/2 && share < commonShare && enoughDraws/share > needed {
			index, part, needed = i, own, enoughDraws/share
		}
	}
	return index, part, needed
}

var inMemory = basis.Estimated(3*sim.Microsecond, "a rare transaction's visit to a row or a page that needs no disk")

// visitTime returns the seconds that a rare transaction may need for a row or a page, which others have not cached for it.
func visitTime(p settings.Point) float64 {
	cached := 0.0
	if p.Run.Start != settings.Cold {
		cached = min(float64(max(p.PageCache(p.Clients).Pages(), p.Postgres.SharedBuffers))/float64(max(p.Workload.DataPages(), 1)), 1)
	}
	return inMemory.Seconds() + float64((1-cached)*p.Machine.Disk.Latency.Seconds())
}

// rareKindWarning returns what to say of a kind that so many timed transactions hold too seldom, and its part of the work.
func rareKindWarning(p settings.Point, rate float64, transactions int64) (warning string, part float64) {
	index, part, needed := rarestKind(p, rate)
	if float64(transactions) >= needed {
		return "", 0
	}
	name := fmt.Sprint(index + 1)
	if own := p.Workload.Transactions[index].Name; own != "" {
		name = fmt.Sprintf("%q", own)
	}
	key := "run.max_steps"
	if p.Run.Duration > 0 {
		key = "run.duration and " + key
	}
	return fmt.Sprintf("transaction %s is too rare to be sampled well, yet may have %.0f%% of the work; it takes %.0f transactions, so raise %s",
		name, 100*part, math.Ceil(needed), key), part
}

// leastShare returns how often the mix's rarest kind is chosen.
func leastShare(w *settings.Workload) float64 {
	least := 1.0
	for i := range w.Transactions {
		if share := w.Share(&w.Transactions[i]); share > 0 {
			least = min(least, share)
		}
	}
	return least
}
