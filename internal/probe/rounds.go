package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bufsim/bufsim/sim"
)

// Rounds is how often each thing is timed. All take turns, so that a burst of other work spoils one round of each, and not all of one.
const Rounds = 9

// widestSpread is that of a figure that still says more than the preset's does.
const widestSpread = 0.4

// timing is one thing to time, and what its rounds gave.
type timing struct {
	time    func(turn) (sim.Time, error) // nil if it cannot be timed
	rounds  []sim.Time
	failure error // the latest
}

func impossible(why error) *timing { return &timing{failure: why} }

// onEach is the mean over some pairs or cores, which divide the turn. The model too has one figure for them all.
func onEach[T any](places []T, timeOne func(turn, T) (sim.Time, error)) *timing {
	return &timing{time: func(t turn) (mean sim.Time, failure error) {
		t.length /= time.Duration(len(places))
		var sum, timed sim.Time
		for _, place := range places {
			if one, err := timeOne(t, place); err != nil {
				failure = err
			} else {
				sum, timed = sum+one, timed+1
			}
		}
		if 2*int(timed) <= len(places) {
			return 0, failure
		}
		return sum / timed, nil
	}}
}

// byTurns moves among some pairs or cores from round to round, so that a busy one spoils few.
func byTurns[T any](places []T, timeOne func(turn, T) (sim.Time, error)) *timing {
	return &timing{time: func(t turn) (sim.Time, error) { return timeOne(t, places[t.round*len(places)/Rounds]) }}
}

func (all *timings) take(ctx context.Context, duration time.Duration, advance func()) {
	possible := slices.DeleteFunc(all.list(), func(t *timing) bool { return t.time == nil })
	for round := range Rounds {
		for _, t := range possible {
			if ctx.Err() != nil {
				return
			}
			if result, err := t.time(turn{ctx, duration / time.Duration(Rounds*len(possible)), round}); err != nil {
				t.failure = err
			} else {
				t.rounds = append(t.rounds, result)
			}
		}
		advance()
	}
}

// reading is what a timing comes to. Its time means nothing if it has a fault.
type reading struct {
	time  sim.Time
	how   string
	fault error
}

var errOutOfTime = errors.New("the host was too slow to time it")

func (t *timing) reading() reading {
	if 2*len(t.rounds) <= Rounds {
		return reading{fault: cmp.Or(t.failure, errOutOfTime)}
	}
	sorted := slices.Sorted(slices.Values(t.rounds))
	middle, quarter := median(sorted), (len(sorted)-1)/4
	low, high := sorted[quarter], sorted[len(sorted)-1-quarter]
	spread := float64(high-low) / float64(max(middle, 1))
	if spread > widestSpread {
		return reading{fault: fmt.Errorf("too noisy, from %s to %s", rounded(low), rounded(high))}
	}
	return reading{time: middle, how: fmt.Sprintf("spread %.0f%%", 100*spread)}
}

// median ignores the times during which a thread was interrupted, as a mean would not.
func median(times []sim.Time) sim.Time { return slices.Sorted(slices.Values(times))[len(times)/2] }
