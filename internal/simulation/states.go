package simulation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// A contended server can have two stable states: once many backends queue on a lock, the
// queue may keep itself going. Real servers change between them in seconds, which is longer
// than a repeat. They also meet stalls all the time, so a state that follows one is the
// likelier. So two repeats in three start from a stall, and the results give both states.

var seldomWaits = basis.Estimated(int64(100), "with more transactions than this for each wait, no lock is contended enough to be stalled")

// leadInFromStall is a lead-in with a stall, if a lock is contended. The first repeat has
// shown the rate without one, so this need not wait for convoys before the stall too.
func (w *World) leadInFromStall(unstalled float64) float64 {
	last := w.fallOutOfStep()
	if !w.stallBusiestLock(unstalled) {
		return w.awaitConvoys(last)
	}
	return w.outlastStall(unstalled, w.leadIn())
}

// stallBusiestLock holds up a holder of the LWLock that is most often taken exclusively,
// until all clients can have queued behind it. It reports false if no lock is contended.
func (w *World) stallBusiestLock(rate float64) bool {
	var busiest *lock.Class
	var waits int64
	for _, class := range w.Server.Classes() {
		waits += class.Blocks
		if strings.HasPrefix(class.Name, "LWLock:") && (busiest == nil || class.Exclusive > busiest.Exclusive) {
			busiest = class
		}
	}
	if seldomWaits*waits < w.Driver.Completed || seldomWaits*busiest.Exclusive < w.Driver.Completed {
		return false
	}
	length := min(max(sim.Second.Times(2*float64(w.Point.Clients)/rate), shortestStall), longestStall)
	busiest.StallNextHolder(length)
	w.runFor(length)
	busiest.StallNextHolder(0) // if nobody has taken the lock by now, the stall must not fall into the measurement
	return true
}

var (
	shortestStall = basis.Estimated(3*sim.Millisecond, "the shortest stall of a lock's holder that a repeat starts from")
	longestStall  = basis.Estimated(100*sim.Millisecond, "the longest stall of a lock's holder that a repeat starts from")
)

var (
	apart      = basis.Estimated(1.5, "the ratio from which two rates belong to different states")
	stableTime = basis.Estimated(300*sim.Millisecond, "a state that lasts so long is stable")
)

// outlastStall runs on while a stall has left the server in another state, and returns the rate at the end.
// A state that ends by itself so soon takes up little of a real server's time, and must not be measured.
// This may take as many steps as the whole point is allowed, since few points have such a state.
func (w *World) outlastStall(before, after float64) float64 {
	near := func(rate, other float64) bool { return rate < apart*other && other < apart*rate }
	end, lastStep := w.Machine.Now()+stableTime, w.Machine.Steps()+w.Point.Run.MaxSteps
	for !near(after, before) && w.Machine.Now() < end && w.Machine.Steps() < lastStep {
		// Each client must have time to finish something in the slower state.
		length := max(convoyTime, sim.Second.Times(float64(w.Point.Clients)/min(before, after)))
		if rate := w.during(func() { w.runFor(min(length, stableTime)) }).rate(); rate > 0 {
			after = rate
		}
	}
	return after
}

// wantedRepeats doubles a few repeats that have fallen into two states, since the luck of one would otherwise
// move the mean by a third of the gap between them. Sampled rounds go on as far while they differ too much.
func (t *tally) wantedRepeats(run settings.Run) int {
	switch means := meansOf(t.repeats); {
	case run.Repeats != usualRepeats || run.Duration > 0 || len(means) < run.Repeats:
		return run.Repeats
	case statesOf(t.repeats[:run.Repeats]) != nil:
		return 2 * run.Repeats
	case t.sampled && exact.HalfInterval95(means) > run.Precision*exact.Mean(means):
		return min(len(means)+1, 2*run.Repeats)
	}
	return run.Repeats
}

func meansOf(repeats [][]batch) (means []float64) {
	for _, batches := range repeats {
		means = append(means, joined(batches).rate())
	}
	return means
}

// statesOf returns the two states that repeats fall into, the slower first, or nil if there is one.
func statesOf(repeats [][]batch) []results.State {
	sorted := slices.SortedFunc(slices.Values(repeats), func(a, b []batch) int { return cmp.Compare(joined(a).rate(), joined(b).rate()) })
	means := meansOf(sorted)
	split := 0
	for i := 1; i < len(means); i++ {
		if means[i-1] > 0 && means[i] > apart*means[i-1] && (split == 0 || means[i]/means[i-1] > means[split]/means[split-1]) {
			split = i
		}
	}
	if split == 0 {
		return nil
	}
	// Repeats that are merely noisy differ no more than their batches do.
	slow, fast := rates(slices.Concat(sorted[:split]...)), rates(slices.Concat(sorted[split:]...))
	if len(slow) < 2 || len(fast) < 2 || exact.Mean(fast)-exact.Mean(slow) < math.Sqrt(exact.Variance(slow))+math.Sqrt(exact.Variance(fast)) {
		return nil
	}
	return []results.State{
		{Throughput: exact.Mean(means[:split]), Repeats: split},
		{Throughput: exact.Mean(means[split:]), Repeats: len(means) - split},
	}
}

func twoStatesWarning(states []results.State) string {
	return fmt.Sprintf("there are two stable states, at %.0f (%s) and at %.0f (%s); a real server may stay in either or change between them, "+
		"and the throughput given is the mean of the repeats",
		states[0].Throughput, results.Count(states[0].Repeats, "repeat"), states[1].Throughput, results.Count(states[1].Repeats, "repeat"))
}

const hiddenStateWarning = "there may be a second stable state: real servers have had one where an LWLock with a spinlock was this busy, " +
	"although these repeats found only one"

var hidingContention = basis.Estimated(0.5, "the contention from which a warning says that there may be a second state")

// mayHideAState reports whether a point is like those at which two states are known.
func mayHideAState(p settings.Point, f *results.Figures) bool {
	limit := limitedBy(f.Time)
	onLock := strings.HasPrefix(limit, "LWLock:") || strings.HasPrefix(limit, "Spin:")
	return p.Postgres.LWLocks == settings.GuardedLWLocks && p.Clients > p.Machine.Cores && onLock && f.Contention() > hidingContention
}
