package policies

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// control is BufferStrategyControl: the hand, the freelist's ends, the count
// of allocations and buffer_strategy_lock, all on one cache line.
type control struct {
	line     *cache.Array
	spinlock *lock.Spinlocks
	guard    handGuard
	// hands has one for each partition of the sweep.
	hands []hand
	// moved has their progress, which is all that changes here.
	moved []progress
	// batch is how many ticks a backend claims at once.
	batch int64
}

// The lines of control, each with a spinlock.
const (
	handLock      = iota
	reclaimedLock // of the reclaimer's freelist
	firstPartitionLine
	lineStride settings.Bytes = 256 // no machine's lines are longer
)

// hand is a clock hand, which goes round a range of buffers.
type hand struct {
	first, size int64
	line        int
	partition   int
}

type progress struct {
	// ticks is how far a hand has moved since the start.
	ticks int64
	// allocations is numBufferAllocs, which the background writer takes.
	allocations int64
}

// claim is the ticks of a hand that a backend has taken but not yet made.
type claim struct {
	of         *hand
	next, left int64
}

var tickWork = basis.Estimated(4*sim.Nanosecond, "the sweep's own work for each buffer")

func (c *control) init(e *Env) {
	config, size := e.Config, int64(e.Pool.Size())
	c.hands = make([]hand, min(int64(config.SweepPartitions(e.Locks.Machine.Spec.NUMANodes)), size))
	c.moved = make([]progress, len(c.hands))
	lines, count := firstPartitionLine, int64(len(c.hands))
	for i := range count {
		h := &c.hands[i]
		h.partition, h.first = int(i), i*size/count
		h.size = (i+1)*size/count - h.first
		if count > 1 {
			h.line = lines
			lines++
		}
		sim.Keep(e.State, &c.moved[i].ticks)
	}
	c.line = e.Locks.Memory.NewArray("BufferStrategy", lines, lineStride)
	c.spinlock = e.Locks.NewSpinlocks("BufferStrategy", lines, c.line)
	c.guard, c.batch = newHandGuard(e), 1
	if config.Traits().SweepsUsageCounts {
		c.batch = min(int64(max(config.ClockSweepBatch, 1)), size/count)
	}
	e.checker().Share("the clock hand", &c.moved)
}

// Tick is ClockSweepTick: it moves the clock hand, and returns the buffer that was under it.
func (e *Env) Tick(b *Backend) buffer.ID {
	b.Compute(tickWork)
	e.countLook(b)
	mine := &b.claim
	if mine.left == 0 {
		*mine = e.control.advance(b.Task, &e.control.hands[b.partition])
	}
	id := buffer.ID(mine.of.first + mine.next%mine.of.size)
	mine.next++
	mine.left--
	return id
}

// advance moves a hand by one batch.
func (c *control) advance(t *cpu.Task, h *hand) claim {
	c.guard.beginTick(t, h)
	t.Sync()
	claimed := claim{h, c.moved[h.partition].ticks, c.batch}
	c.moved[h.partition].ticks += c.batch
	c.guard.endTick(t, h)
	return claimed
}
