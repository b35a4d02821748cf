package bgwriter

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// estimator is what BgBufferSync remembers between rounds, from 8.3 on.
type estimator struct {
	started     bool
	lastHand    int64
	allocations float64 // in a round; it rises at once and falls slowly
	density     float64 // buffers passed for each reusable one
}

// The constants of bufmgr.c.
const (
	initialDensity   = 10
	smoothingSamples = 16
)

var scanWholePool = basis.Sourced(120*sim.Second, "the time in which an idle background writer passes over the pool", "bufmgr.c")

func smooth(average *float64, sample float64) {
	*average += float64((sample - *average) / smoothingSamples)
}

// bgBufferSync cleans ahead of the hand until enough buffers are reusable for the next round.
func (w *writer) bgBufferSync() {
	hand, allocations := w.buffers.Strategy.SyncStart(w.backend.Task, w.partition)
	if w.maxPages == 0 {
		return
	}
	if moved := hand - w.lastHand; w.started && moved > 0 && allocations > 0 {
		smooth(&w.density, float64(moved)/float64(allocations))
	}
	w.started, w.lastHand, w.cursor = true, hand, max(w.cursor, hand)
	ready := int64(float64(w.cursor-hand) / w.density)

	if float64(allocations) >= w.allocations {
		w.allocations = float64(allocations)
	} else {
		smooth(&w.allocations, float64(allocations))
	}
	goal := int64(w.allocations * w.config.BgWriterMultiplier)
	if goal == 0 {
		w.allocations = 0
	}
	// Even an idle server's pool is covered in two minutes.
	goal = max(goal, ready+w.size*int64(w.config.BgWriterDelay/sim.Millisecond)/int64(scanWholePool/sim.Millisecond))

	start := w.cursor
	for w.scan = (scan{end: hand + w.size, wanted: goal - ready}); w.cleanNext(); {
		w.process.EndPiece()
	}
	if w.scan.found > 0 {
		smooth(&w.density, float64(w.cursor-start)/float64(w.scan.found))
	}
}

// scan is the variables of BgBufferSync's loop.
type scan struct {
	end           int64 // a lap ahead of the hand
	wanted, found int64 // reusable buffers
	writes        int
}

// cleanNext is one turn of that loop, and reports false if it is over.
func (w *writer) cleanNext() bool {
	s := &w.scan
	if w.cursor >= s.end || s.found >= s.wanted || s.writes >= w.maxPages {
		return false
	}
	id := w.bufferAt(w.cursor)
	w.cursor++
	written, reusable := w.buffers.SyncOneBuffer(w.backend, id, bufmgr.ReusableOnly)
	if written {
		s.writes++
	}
	if reusable {
		s.found++
		if w.config.Freelist == settings.BgWriterFreelist {
			w.buffers.Strategy.OfferBuffer(w.backend.Task, id)
		}
	}
	return true
}
