package cpu

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/sim"
)

// pace is the time that a unit of work takes, in fixed point.
type pace int64

const paceBits = 12

func (p pace) timeFor(work sim.Time) sim.Time { return work * sim.Time(p) >> paceBits }
func (p pace) workIn(time sim.Time) sim.Time  { return time << paceBits / sim.Time(p) }

// A core that ran anything in the last clockPeriod has not reached a deep sleep, and counts as active.
var clockPeriod = basis.Estimated(250*sim.Microsecond, "how often a socket reconsiders its clock")

// setClock lowers a socket's clock by a step for each active core, until it is loaded.
func (m *Machine) setClock(s *socket) {
	active := 0
	for i := range s.cores {
		if c := &s.cores[i]; c.busy > 0 || m.Now()-c.lastUsed < clockPeriod {
			active++
		}
	}
	// Two active cores still run at the full clock: one client keeps two awake.
	loaded := min(len(s.cores), m.Spec.LoadedCores)
	load := min(float64(max(active-2, 0))/float64(max(loaded-2, 1)), 1)
	clock := 1 - float64((1-m.Spec.LoadedClock)*load)
	s.paces = append(s.paces[:0], 0)
	for busy := 1; busy <= m.Spec.ThreadsPerCore; busy++ {
		throughput := m.Spec.SMTThroughput[min(busy, len(m.Spec.SMTThroughput))-1]
		speed := float64(float64(m.Spec.Speed*clock) * throughput)
		s.paces = append(s.paces, pace(float64(busy<<paceBits)/speed))
	}
	s.nextClock = m.Now() + clockPeriod
}

var shortStep = basis.Estimated(100*sim.Microsecond, "the longest step that keeps its old speed when that changes little")

// repace gives a core's threads their speed after one of them started or stopped.
func (m *Machine) repace(c *core) {
	now := m.Now()
	c.lastUsed = now
	if c.busy == 0 {
		return
	}
	if now >= c.socket.nextClock {
		m.setClock(c.socket)
	}
	c.pace = c.socket.paces[c.busy]
	for i := range c.threads {
		t := c.threads[i].task
		if t == nil || t.state != working {
			continue
		}
		// Moving a timer costs as much as a step. A short step whose speed
		// changes little finishes at the old one; such errors cancel.
		if 5*max(c.pace-t.pace, t.pace-c.pace) > t.pace || t.due-now > shortStep {
			t.interrupt()
			t.startWork()
		}
	}
}

// TimeFor returns how long some work takes at t's present speed.
func (t *Task) TimeFor(work sim.Time) sim.Time { return t.core.pace.timeFor(work) }
