package workload

import (
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// An untimed transaction has no private work and no round trips, and draws no random numbers for them.

// RunUntimed runs transactions that take no time, one client after another.
// The driver must not have started, or be paused.
func (d *Driver) RunUntimed(transactions int64) {
	for range transactions {
		c := d.connections[d.turn]
		d.turn = (d.turn + 1) % len(d.connections)
		was := c.Untimed
		c.Untimed = true
		c.runTransaction()
		c.Untimed = was
	}
}

// Stride returns how many untimed transactions change only a small part of a pool.
func (d *Driver) Stride(buffers int64) int64 {
	for _, script := range d.scripts {
		if slices.ContainsFunc(script.statements, func(s statement) bool { return s.isLong() }) {
			return 1
		}
	}
	return 1 + buffers/1024
}

func (s *statement) isLong() bool {
	const manyRows = 1000
	return s.does(settings.Scan|settings.DDL) || len(s.targets) > 0 && max(s.Range, 1)*int64(s.Loops*s.Groups) > manyRows
}

// work queues private work that varies, as real work does.
// Backends whose steps were all equal would march in step and never collide.
func (c *connection) work(mean sim.Time) {
	if !c.Untimed {
		c.Compute(c.vary(mean))
	}
}

// jitterParts is a constant because dividing by a variable is slow.
const jitterParts = 4

var _ = basis.Estimated(jitterParts, "private work varies by one part in so many either way")

func (c *connection) vary(mean sim.Time) sim.Time {
	return mean - mean/jitterParts + sim.Time(c.jitter.Below(int64(2*mean/jitterParts)+1))
}

// roundTrip queues sending the answer and waiting for the next statement.
func (c *connection) roundTrip(clientWork sim.Time, endsTransaction bool) {
	if c.Untimed {
		return
	}
	work := int(c.vary(clientWork)) << 1
	if endsTransaction {
		work |= 1
	}
	c.Compute(c.Machine.Spec.WakeCall)
	c.Do(c.driver.send, c.ID, work)
	c.Await(c.driver.clientRead)
}
