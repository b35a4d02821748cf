package workload

import (
	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
	"github.com/bufsim/bufsim/sim"
)

// connection is one client and its backend.
type connection struct {
	*postgres.Session
	driver *Driver
	thread *thread
	// keys draws only transactions and keys, so that every design is asked the same things.
	keys   sim.Random
	jitter sim.Random

	began  sim.Time // when the client sent the transaction's first statement
	parked bool
}

// serve is the backend's main loop.
func (c *connection) serve() {
	c.began = c.Machine.Now()
	for {
		c.runTransaction()
		if c.driver.pausing {
			c.park()
		}
	}
}

func (c *connection) runTransaction() {
	statements := c.choose().statements
	for i := range statements {
		s, last := &statements[i], i == len(statements)-1
		c.work(s.protocol / 2)
		if i == 0 {
			c.StartTransaction()
		}
		c.execute(s)
		if last {
			c.CommitTransaction()
		}
		c.work(s.protocol / 2)
		c.roundTrip(s.client, last)
	}
	if c.Pins() != 0 {
		sim.Fail("%s ended a transaction with %d buffers pinned", c.Name, c.Pins())
	}
}

func (c *connection) choose() *script {
	scripts := c.driver.scripts
	if len(scripts) > 1 {
		draw := c.keys.Float()
		for i := range scripts {
			if draw -= scripts[i].weight; draw < 0 {
				return &scripts[i]
			}
		}
	}
	return &scripts[len(scripts)-1]
}

// execute runs a statement: one snapshot to plan or bind it, and another to run it.
func (c *connection) execute(s *statement) {
	c.PushSnapshot()
	c.work(s.plan / 2)
	for _, t := range s.targets {
		c.Open(t.table.Relation, lockmgr.AccessShare)
	}
	c.work(s.plan / 2)
	c.PopSnapshot()

	c.work(s.executor / 8)
	c.PushSnapshot()
	c.work(s.executor / 4)
	for _, t := range s.targets {
		c.Open(t.table.Indexes[0].Relation, lockmgr.AccessShare)
	}
	c.work(s.executor / 4)
	for range s.loops {
		for i := range s.targets {
			t := &s.targets[i]
			c.Select(t.table, t.keys.draw(&c.keys))
			c.Compute(s.row)
		}
	}
	c.work(s.executor * 3 / 8)
	c.PopSnapshot()
}

// work queues private work that varies by a quarter either way, as real work
// does. Backends whose steps were all equal would march in step and never collide.
func (c *connection) work(mean sim.Time) {
	if !c.Untimed {
		c.Compute(c.vary(mean))
	}
}

func (c *connection) vary(mean sim.Time) sim.Time {
	return mean - mean/4 + sim.Time(c.jitter.Below(int64(mean/2)+1))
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

// park waits, between transactions, until the driver resumes.
func (c *connection) park() {
	c.Sync()
	if !c.driver.pausing {
		return
	}
	c.parked = true
	c.driver.parked++
	c.Await(c.driver.clientRead)
	c.Sync()
	c.began = c.Machine.Now()
}
