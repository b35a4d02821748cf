package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/sim"
)

// What differs for an untimed backend, in a warm-up or a replay.

// mostLaps is far more than the greatest usage count.
const mostLaps = 1000

// countLook ends an untimed search that would go on for ever. It takes no steps, so the watchdog cannot see it.
func (e *Env) countLook(b *Backend) {
	if b.looks++; b.Untimed && b.looks > mostLaps*e.Pool.Size() {
		e.failEndlessSearch()
	}
}

func (e *Env) failEndlessSearch() {
	sim.Fail("livelock: policy %s has gone round the pool %d times without finding a victim", e.Config.Policy, mostLaps)
}

// chargeMove queues the line of the lists' ends and one miss, as the stores to neighbours overlap.
func (l *lists) chargeMove(b *Backend, id buffer.ID) {
	if !b.Untimed {
		b.Compute(moveWork)
		b.Delay(l.memory.Latency(b.Task, int(id)), l.stall)
		l.control.Touch(b.Task, 0, cache.Store)
	}
}

// setAside takes a victim out of the way of other backends' searches. Its cost
// is part of the move that Loaded makes, and untimed there is nobody in between.
func (l *lists) setAside(b *Backend, id buffer.ID) {
	if !b.Untimed {
		l.relink(id, l.of(id))
	}
}
