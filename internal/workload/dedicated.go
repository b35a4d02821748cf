package workload

import (
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/sim"
)

// cycle is how far a dedicated connection has come through its transaction. When the simulation pauses the clients, a long
// transaction commits where it is, and a new one goes on from there. So it keeps its row locks and its snapshot only until then.
type cycle struct {
	script *script
	// done is the pieces of the present transaction, and earlier those of all before it.
	done, earlier int64
	goal          int64    // in pieces over all transactions
	began         sim.Time // on the server's clock, which runs while time is skipped

	// pace is in pieces a second, as the last timed stretches have shown it.
	pace        float64
	timedPieces int64
	timedFor    sim.Time
	resumed     sim.Time
	// owed is the pieces that it has yet to do for the time that has been skipped.
	owed float64
}

var enoughPieces = basis.Estimated(int64(20), "the pieces of a dedicated transaction from which its pace is taken")

func (y *cycle) resume(now sim.Time) {
	if y.resumed = now; !y.script.long || y.done+y.earlier == 0 {
		y.began = now
	}
}

func (y *cycle) notePace(now sim.Time) {
	if y.timedFor += now - y.resumed; y.timedPieces >= enoughPieces || y.pace == 0 && y.timedPieces > 0 {
		y.pace = float64(y.timedPieces) / y.timedFor.Seconds()
		y.timedPieces, y.timedFor = 0, 0
	}
}

// runDedicated runs the transaction, timed, until it ends or must stop.
func (c *connection) runDedicated() {
	c.runTransaction()
	if c.Sync(); c.cycle.done == c.cycle.script.pieces {
		c.endCycle(c.driver.server.Now())
	}
}

func (c *connection) endCycle(at sim.Time) {
	y := c.cycle
	c.driver.Dedicated[y.script.kind].add(max(at-y.began, 0))
	y.earlier, y.done, y.began = y.earlier+max(y.done, 1), 0, at
}

// SkipDedicated moves the dedicated clients on by a time that has just been skipped. With follow they do the work, untimed.
func (d *Driver) SkipDedicated(length sim.Time, follow bool) {
	for _, c := range d.dedicated {
		y := c.cycle
		for y.owed += float64(y.pace * length.Seconds()); y.owed >= 1 && (follow || y.script.long); {
			if follow {
				c.runUntimed()
			} else {
				jump := min(int64(y.owed), y.script.pieces-y.done)
				y.done, y.owed = y.done+jump, y.owed-float64(jump)
			}
			if !y.script.long { // its time is known from the timed ones
				y.done = 0
			} else if y.done == y.script.pieces {
				c.endCycle(d.server.Now() - sim.Second.Times(y.owed/y.pace))
			}
		}
		y.owed = min(y.owed, 1)
	}
}

// Cycle returns how long the slowest dedicated transaction takes, at the pace found at the last pause.
func (d *Driver) Cycle() (longest sim.Time) {
	for _, c := range d.dedicated {
		if y := c.cycle; y.pace > 0 {
			longest = max(longest, sim.Second.Times(min(float64(y.script.pieces)/y.pace, sim.Horizon.Seconds())))
		}
	}
	return longest
}

// PacesKnown reports whether each dedicated client has been timed for long enough since the last pause or, if any will do, at all.
func (d *Driver) PacesKnown(anyWillDo bool) bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool {
		y := c.cycle
		return y.script.pieces > 0 && y.timedPieces < enoughPieces && (!anyWillDo || y.timedPieces == 0)
	})
}

// BeginCycles asks each dedicated client for as much as one whole transaction, from where it is.
func (d *Driver) BeginCycles() {
	for _, c := range d.dedicated {
		y := c.cycle
		y.goal = y.earlier + y.done + max(y.script.pieces, 1)
	}
}

// CyclesDone reports whether all have done what BeginCycles asked.
func (d *Driver) CyclesDone() bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool { return c.cycle.left() > 0 })
}

func (y *cycle) left() int64 { return y.goal - y.earlier - y.done }

// NextStretch returns for how long the present paces can be trusted: until a transaction that has more to do
// has got through one of so many stretches, or has come to another kind of work.
func (d *Driver) NextStretch(stretches int) sim.Time {
	shortest := math.Inf(1)
	for _, c := range d.dedicated {
		if y := c.cycle; y.script.long && y.left() > 0 && y.pace > 0 {
			pieces := min(y.left(), y.script.pieces/int64(stretches)+1, y.script.endOfWork(y.done, stretches)-y.done)
			shortest = min(shortest, (float64(pieces)-y.owed)/y.pace)
		}
	}
	if math.IsInf(shortest, 1) {
		return 0
	}
	return sim.Second.Times(shortest) + 1
}

// endOfWork returns the end of the part that a piece is in, unless there are more parts than can each be sampled.
func (s *script) endOfWork(piece int64, most int) int64 {
	end, parts := s.pieces, 0
	for _, statement := range s.statements {
		for _, p := range statement.parts {
			if parts++; p.endPiece > piece {
				end = min(end, p.endPiece)
			}
		}
	}
	if parts > most {
		return s.pieces
	}
	return end
}

// DedicatedClients returns how many connections run each kind of transaction and no other.
func (d *Driver) DedicatedClients() []int {
	clients := make([]int, len(d.Kinds))
	for _, c := range d.dedicated {
		clients[c.cycle.script.kind]++
	}
	return clients
}

// AllDedicatedMeasured reports whether each dedicated kind has a response time.
func (d *Driver) AllDedicatedMeasured() bool {
	return !slices.ContainsFunc(d.dedicated, func(c *connection) bool { return d.Dedicated[c.cycle.script.kind].Count() == 0 })
}
