package probe

import (
	"cmp"
	"sync/atomic"

	"github.com/bufsim/bufsim/sim"
)

// line is a word that has a cache line to itself.
type line struct {
	atomic.Uint32
	_ [longestLine - 4]byte
}

// transfer passes a line to and fro by compare-and-swap, as the figures in the presets were measured.
func (*realStopwatch) transfer(t turn, p pair) (sim.Time, error) {
	const (
		roundTrips = 100
		ping, pong = 0, 1
	)
	// A line's address decides which part of the cache looks after it, and so how far it travels.
	lines := make([]line, 64)
	trial := &trial{turn: t}
	play := func(batch int, theirs, mine uint32) {
		ball := &lines[batch%len(lines)]
		for range roundTrips {
			for !ball.CompareAndSwap(theirs, mine) {
				if trial.over.Load() {
					return
				}
			}
		}
	}
	partner := startOn(p.to, func() error {
		for batch := 0; !trial.over.Load(); batch++ {
			play(batch, pong, ping)
		}
		return nil
	})
	batch := -1
	oneWay, err := trial.run(p.from, func() sim.Time {
		batch++
		return timeEach(2*roundTrips, func() { play(batch, ping, pong) })
	})
	return oneWay, cmp.Or(<-partner, err)
}

func (*realStopwatch) atomic(t turn, cpu int) (sim.Time, error) {
	const additions = 4000
	counter := new(line)
	return timeAlone(t, cpu, func() sim.Time {
		return timeEach(additions, func() {
			for range additions {
				counter.Add(1)
			}
		})
	})
}

func (*realStopwatch) pause(t turn, cpu int) (sim.Time, error) {
	const pauses = 2000
	if !hasSpinDelay {
		return 0, absent("the probe has no such instruction for this architecture")
	}
	return timeAlone(t, cpu, func() sim.Time { return timeEach(pauses, func() { spinDelay(pauses) }) })
}
