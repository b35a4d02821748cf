package simulation

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// With run.shortcuts, a calm point ends after a half, a quarter or an eighth of run.min_transactions.
// Whole fractions let two variants often measure the same keys, whose noise then cancels in a change.

// earlyEnd is what the repeats of a point know of that. The first one chooses the length
// for all, since repeats that each stopped at a lucky stretch would give too narrow an interval.
type earlyEnd struct {
	chosen int // the divisor with which the first repeat ended, or 0 until then
	left   int // the divisor that the present repeat will have reached at its next look
}

const greatestDivisor = 8

var (
	narrowEnough = basis.Estimated(0.006, "the interval at which a calm point may end after an eighth of its transactions; it doubles with their number, up to a third of run.precision")
	turnsInBatch = basis.Estimated(4, "the transactions of each client that the batches of a point that ends early hold at least")
	drawsInBatch = basis.Estimated(4.0, "how often the rarest kind of transaction should come up in such a batch")
)

// begin returns by how much to divide the usual transactions of a batch.
func (e *earlyEnd) begin(w *World, usual float64) float64 {
	if e.left = e.chosen; e.chosen > 0 {
		return float64(e.left)
	}
	e.left, e.chosen = 1, 1
	least := max(float64(turnsInBatch*w.Point.Clients), drawsInBatch/leastShare(&w.Point.Workload))
	for w.isCalm() && e.left < greatestDivisor && usual >= float64(2*e.left)*least {
		e.left *= 2
	}
	return float64(e.left)
}

// reached reports whether a repeat, whose batches have just filled or been doubled, may end with such an interval.
func (e *earlyEnd) reached(w *World, spread float64) bool {
	// A short run is cheap to double, so it must have the narrower interval.
	narrow := min(narrowEnough*greatestDivisor/float64(max(e.left, 1)), w.Point.Run.Precision/3)
	if e.left <= e.chosen { // a later repeat goes on only if it is clearly unlike the first
		narrow *= 2
	}
	if e.left > 1 && spread <= narrow && w.isCalm() {
		e.chosen = max(e.chosen, e.left)
		return true
	}
	e.left /= 2
	return false
}

// allowsShortcuts rules out what works more slowly than a short run or a window can see:
// writes, the disk, dedicated clients and think times.
func (w *World) allowsShortcuts() bool {
	p, server := w.Point, w.Server
	return p.Run.Shortcuts && !p.KeepsLength && p.Run.Duration == 0 && p.Run.Start == settings.Steady &&
		server.Checkpointer == nil && !server.Storage.Evicts() && !w.Driver.HasCycles() && !w.hasSlowUpkeep() &&
		p.Workload.OfferedRate(p.Clients) == 0
}

// isCalm also rules out background rounds, time slices, and the convoys that follow a spinner's sleep.
func (w *World) isCalm() bool {
	return w.allowsShortcuts() && w.Server.Pacemaker == nil && w.Point.Clients <= w.Point.Machine.Threads() && w.spinSleeps() == 0
}

var cachingAccesses = basis.Estimated(int64(12_000), "the buffer accesses after which the CPU's caches hold the pages that they will keep")

// warmCPUCaches runs untimed what would otherwise slow a short measurement: the first visits to an index's inner pages.
func (w *World) warmCPUCaches() {
	buffers := w.Server.Buffers
	buffers.Trace = func(tag buffer.Tag) { buffers.Table.NoteLookUp(tag) }
	w.runAccesses(cachingAccesses)
	buffers.Trace = nil
}
