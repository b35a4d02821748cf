package simulation

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// Memory returns what simulating p needs on the host: its own model, the one
// that warms up, a saved state for each phase of the clock, and what a repeat adds to its tables.
func Memory(p settings.Point) settings.Bytes {
	const base, perClient = 48 * settings.MB, 24 * settings.KB
	return base + settings.Bytes(p.Backends())*(perClient+locksOf(&p.Workload)) + settings.Bytes(3+phases(p))*stateSize(p) + growth(p) + loadingMemory(p, 3+phases(p))
}

// locksOf bounds the bytes in which a backend notes its locks on partitions and indexes.
func locksOf(w *settings.Workload) (size settings.Bytes) {
	const perLock = 100
	for i := range w.Tables {
		size += settings.Bytes(w.Tables[i].Parts() * (1 + w.Tables[i].Indexes) * perLock)
	}
	return size
}

// stateSize estimates the bytes in one copy of a point's state.
func stateSize(p settings.Point) settings.Bytes {
	perBuffer := settings.Bytes(40)
	if !p.Postgres.Traits().Stateless {
		perBuffer += 56
	}
	return settings.Bytes(p.Postgres.SharedBuffers)*perBuffer + 2*settings.Bytes(p.Workload.DataPages()) + access.StateSize(p.Setup)
}

// perAddedPage is the bytes of its state, and its byte in the OS cache.
const perAddedPage = 25

// A slice or a map that grows is copied, and the old copies stay until Go collects them.
const whileGrowing = 3

// growth estimates the bytes for the rows that one repeat adds, and for their pages.
func growth(p settings.Point) settings.Bytes {
	const (
		perVersion = 18
		perPlace   = 24 // in a map
		// No host has this much, and a larger figure could overflow.
		beyondAnyHost = float64(1024 * settings.TB)
	)
	w := &p.Workload
	var bytes, accesses, rows float64 // of a mean transaction
	for i := range w.Tables {
		t := &w.Tables[i]
		use := w.UseOf(t)
		moved := use.Changes
		if p.Postgres.HOT && !w.HoldsSnapshots() {
			moved = 0 // pruning makes room on the same page
		}
		bytes += float64(use.Inserts * (perAddedPage/float64(t.RowsPerPage) + float64(perAddedPage*t.Indexes)/float64(t.KeysPerLeaf)))
		bytes += float64(moved * (perAddedPage/float64(t.RowsPerPage) + 2*perVersion))
		if use.Has(settings.Reading) {
			bytes += float64(use.Inserts * (perVersion + perPlace))
		}
		// A row is reached through a root and a leaf at least.
		accesses += use.Visits + float64((use.Inserts+moved)*float64(1+2*t.Indexes))
		rows += use.Inserts + use.Changes
	}
	if bytes == 0 {
		return 0
	}
	return settings.Bytes(min(float64(whileGrowing*bytes)*transactionsRun(p, accesses, rows), beyondAnyHost))
}

// transactionsRun estimates, on the high side, how many transactions a repeat runs,
// timed or not, if each makes so many buffer accesses and writes so many rows.
func transactionsRun(p settings.Point, accesses, rows float64) float64 {
	const (
		stepsPerAccess = 8  // or more
		perClient      = 14 // however long they are: six lead in, and eight batches follow
	)
	run := p.Run
	steps := float64(run.MaxSteps / int64(run.Repeats))
	timed := steps / stepsPerAccess / accesses
	wanted := float64(run.MinTransactions / int64(run.Repeats))
	var transactions float64
	switch {
	case run.Duration > 0: // what is skipped has a budget of as many accesses as there are steps
		transactions = min(timed+steps/accesses, float64(highestRate(p, rows)*run.Duration.Seconds()))
	case skipsForUpkeep(p): // a naptime before the measurement has such a budget too
		transactions = timed + 2*steps/accesses
	case accesses > longTransaction:
		transactions = min(wanted, timed)
	default:
		transactions = wanted
	}
	settling := min(float64(run.MaxSteps/(40*usualRepeats))/accesses, float64(highestRate(p, rows)*p.Machine.DirtyExpire.Seconds()))
	return transactions + settling + float64(perClient*p.Clients)
}

func skipsForUpkeep(p settings.Point) bool {
	return p.RunsAutovacuum() || slices.ContainsFunc(p.Workload.Transactions, func(t settings.Transaction) bool { return t.Resident() })
}

// longTransaction is in buffer accesses. Of longer ones, run.max_steps may allow fewer than run.min_transactions.
const longTransaction = 2500

// highestRate bounds the transactions in a second by the clients' private work alone.
func highestRate(p settings.Point, rows float64) float64 {
	const leastPerTransaction, leastPerRow = 10 * sim.Microsecond, 600 * sim.Nanosecond
	w := &p.Workload
	each := (leastPerTransaction.Seconds() + float64(rows*leastPerRow.Seconds())) / p.Machine.Speed
	if w.CPUPerTransaction > 0 {
		each = w.CPUPerTransaction.Seconds()
	}
	rate := float64(min(p.Clients, p.Machine.Threads())) / each
	rate = min(rate, cmp.Or(w.OfferedRate(p.Clients), rate))
	return rate
}
