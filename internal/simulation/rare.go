package simulation

import (
	"fmt"
	"math"

	"github.com/bufsim/bufsim/internal/settings"
)

// A kind of transaction may be so rare that a run never draws it, and yet so long that it matters.
// The run then looks steady and is too fast. So it goes on until each such kind should have come up.

const enoughDraws = 10

// rarestKind returns the index of the rarest kind of transaction that has a fair part of
// the work, that part, and the transactions that hold enough of that kind.
func rarestKind(p settings.Point) (index int, part, needed float64) {
	const visitsOfAStatement = 10 // what its round trip costs, in visits to a row or a page
	w := &p.Workload
	work := func(t *settings.Transaction) float64 {
		return float64(w.Share(t) * (w.Length(t) + float64(visitsOfAStatement*len(t.Statements))))
	}
	all := 0.0
	for i := range w.Transactions {
		all += work(&w.Transactions[i])
	}
	for i := range w.Transactions {
		if t := &w.Transactions[i]; work(t) > all*p.Run.Precision/2 && enoughDraws/w.Share(t) > needed {
			index, part, needed = i, work(t)/all, enoughDraws/w.Share(t)
		}
	}
	if part > 0.5 && needed < 2*enoughDraws {
		return index, part, 0 // it is not rare
	}
	return index, part, needed
}

// rareKindWarning returns what to say of a kind that so many transactions hold too seldom, and its part of the work.
func rareKindWarning(p settings.Point, transactions int64) (warning string, part float64) {
	index, part, needed := rarestKind(p)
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
	return fmt.Sprintf("transaction %s is too rare to be sampled well, yet has about %.0f%% of the work; it takes %.0f transactions, so raise %s",
		name, 100*part, math.Ceil(needed), key), part
}
