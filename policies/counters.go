package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
)

// Counters is a small count of hits for each buffer, changed by atomics under
// no lock. It lies in the buffer's descriptor, whose line a pin fetches anyway.
type Counters struct {
	lines    *cache.Array
	counts   []uint8
	increase cpu.Action
}

// NewCounters returns counts that start at 0 and stop at a limit.
func NewCounters(e *Env, limit uint8) *Counters {
	c := &Counters{lines: e.Pool.Lines, counts: PerBuffer[uint8](e)}
	e.checker().Share("the counts of hits", &c.counts)
	c.increase = func(t *cpu.Task, id, _ int) {
		// A hot page's count is at its limit, so its hits write nothing.
		if (t.Repeating || c.counts[id] < limit) && c.lines.Access(t, id, cache.Atomic) {
			c.counts[id] = min(c.counts[id]+1, limit)
		}
	}
	return c
}

// Raise queues adding one, up to the limit.
func (c *Counters) Raise(b *Backend, id buffer.ID) { b.Do(c.increase, int(id), 0) }

// Get returns a count, once b has its line.
func (c *Counters) Get(b *Backend, id buffer.ID) uint8 {
	c.lines.Touch(b.Task, int(id), cache.Load)
	b.Sync()
	return c.counts[id]
}

// Lower takes one off, and reports whether there was any to take.
func (c *Counters) Lower(b *Backend, id buffer.ID) bool {
	if c.Get(b, id) == 0 {
		return false
	}
	c.counts[id]--
	c.lines.Touch(b.Task, int(id), cache.Atomic)
	return true
}

// Clear sets a count to 0.
func (c *Counters) Clear(b *Backend, id buffer.ID) {
	if b.Sync(); c.counts[id] > 0 {
		c.counts[id] = 0
		c.lines.Touch(b.Task, int(id), cache.Atomic)
	}
}
