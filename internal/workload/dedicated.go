package workload

import (
	"slices"

	"github.com/bufsim/bufsim/sim"
)

// runDedicated runs the transaction, timed, until it ends or must stop.
func (c *connection) runDedicated() {
	c.runTransaction()
	switch c.Sync(); {
	case !c.cycle.script.long && c.driver.pausing: // it ended alone, and so too soon
		c.cycle.done = 0
	case c.cycle.done == c.cycle.script.pieces:
		c.endCycle(c.driver.server.Now())
	}
}

func (c *connection) endCycle(at sim.Time) {
	y := c.cycle
	c.driver.Dedicated[y.script.kind].add(max(at-y.began, 0))
	y.earlier, y.done, y.began = y.earlier+y.done, 0, at
}

// SkipDedicated moves the dedicated clients on by a time that has just been skipped. With follow they do the work, untimed.
func (d *Driver) SkipDedicated(length sim.Time, follow bool) {
	for _, c := range d.dedicated {
		y := c.cycle
		if !y.script.long && !follow {
			continue
		}
		for y.owed += length; y.canAffordNext(); {
			if follow {
				c.runUntimed()
			} else {
				y.jump()
			}
			if !y.script.long { // its response time is known from the timed ones
				y.done = 0
			} else if y.done == y.script.pieces {
				c.endCycle(d.server.Now() - (c.Machine.Now() - y.parkedAt) - y.owed)
			}
		}
		if y.nextTakes() == 0 { // it has come to work that must be timed first, so for it no more time passes
			y.began, y.owed = y.began+y.owed, 0
		}
	}
}

// HasCycles reports whether any dedicated client is not a resident.
func (d *Driver) HasCycles() bool { return len(d.dedicated) > 0 }

// Cycle returns how long the slowest dedicated transaction takes, without any parts that have yet to be timed.
func (d *Driver) Cycle() (longest sim.Time) {
	for _, c := range d.dedicated {
		c.cycle.updatePaces()
		longest = max(longest, c.cycle.length())
	}
	return longest
}

// CyclesTimed reports whether some of every part of every dedicated transaction has been timed.
func (d *Driver) CyclesTimed() bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool {
		return slices.ContainsFunc(c.cycle.paces, func(p pace) bool { return p.each == 0 })
	})
}

// PacesKnown reports whether each dedicated client has been timed at its present work, and for long enough since the last pause
// or, if any will do, at all. One that cannot be cut must have run whole.
func (d *Driver) PacesKnown(anyWillDo bool) bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool {
		y := c.cycle
		if !y.script.long {
			return y.fresh < y.script.pieces
		}
		return y.nextTakes() == 0 || y.fresh < y.paces[y.partAt(y.done)].enough && !anyWillDo
	})
}

// BeginCycles asks each dedicated client for as much as one whole transaction, from where it is.
func (d *Driver) BeginCycles() {
	for _, c := range d.dedicated {
		y := c.cycle
		y.goal = y.earlier + y.done + y.script.pieces
	}
}

// CyclesDone reports whether all have done what BeginCycles asked.
func (d *Driver) CyclesDone() bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool { return c.cycle.left() > 0 })
}

// NextStretch returns for how long the last window can stand: until a transaction that has more to do has got
// through one of so many stretches or, if it has no more parts than that, has come to another.
func (d *Driver) NextStretch(stretches int) (shortest sim.Time) {
	for _, c := range d.dedicated {
		y := c.cycle
		if y.updatePaces(); !y.script.long || y.left() <= 0 || y.nextTakes() == 0 {
			continue
		}
		stretch := y.length()/sim.Time(stretches) + y.nextTakes()
		if parts := y.script.parts; len(parts) <= stretches {
			stretch = min(stretch, piecesTake(min(y.left(), parts[y.partAt(y.done)].endPiece-y.done), y.nextTakes()))
		}
		if stretch = max(stretch-y.owed, 1); shortest == 0 || stretch < shortest {
			shortest = stretch
		}
	}
	return shortest
}

// DedicatedClients returns how many connections run each kind of transaction and no other.
func (d *Driver) DedicatedClients() []int {
	clients := make([]int, len(d.Kinds))
	for _, c := range d.all[len(d.connections):] {
		clients[c.choose().kind]++
	}
	return clients
}

// AllDedicatedMeasured reports whether each dedicated kind has a response time.
func (d *Driver) AllDedicatedMeasured() bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool { return d.Dedicated[c.cycle.script.kind].Count() == 0 })
}

// GiveUpOnStarved stops waiting for the dedicated clients that have got no further since the last call, and returns the names of
// their transactions. They go on trying. As in PostgreSQL, a stream of share-lockers can keep a writer from its row for ever.
func (d *Driver) GiveUpOnStarved() (kinds []string) {
	d.dedicated = slices.DeleteFunc(d.dedicated, func(c *connection) bool {
		starved := !c.cycle.hasAdvanced()
		if starved {
			kinds = append(kinds, d.Kinds[c.cycle.script.kind])
		}
		return starved
	})
	return kinds
}
