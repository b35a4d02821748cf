package cache

import (
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Op is a kind of access to shared memory.
type Op uint8

// The kinds of access.
const (
	Load   Op = iota
	Store     // a plain store
	Atomic    // fetch-add, exchange and their like
	CAS       // a load, then compare-and-swap until one succeeds
)

const noLine = -1

// line is the coherence state of one cache line.
type line struct {
	number  int64
	freeAt  sim.Time  // until then it is on the move, or its owner keeps it
	owner   cpu.Place // the core that last wrote or fetched it
	version uint32    // counts changes
	cold    bool      // no core holds it
	spread  distance  // how far apart its copies lie; sameCore if there is one
	waiting int16
	pollers int16
	holders coreSet

	first, last *request
	collision   *line
	passedOver  int16    // how often the first request has been
	pollSpread  distance // how far off its pollers are
	keptUntil   sim.Time // when its pollers get copies of the last write
	refetching  sim.Time // in all, for a core that polls it
	refetchedAt sim.Time
}

// coreSet is exact up to 256 cores; beyond that, cores share bits.
type coreSet [4]uint64

func (s *coreSet) has(core int16) bool { return s[core>>6&3]&(1<<(core&63)) != 0 }
func (s *coreSet) add(core int16)      { s[core>>6&3] |= 1 << (core & 63) }

func (l *line) share(reader cpu.Place) {
	if !l.cold {
		l.spread = max(l.spread, between(l.owner, reader))
	}
	l.owner, l.cold = reader, false
	l.holders.add(reader.Core)
}

// Access, called by an action, reports whether t has performed op on an item.
// If not, the action must return at once: it will run again when the line arrives.
//
// An access to an idle line takes effect at once and t stalls afterwards. That
// saves a step and changes no order, as nobody else can have the line meanwhile.
func (a *Array) Access(t *cpu.Task, index int, op Op) bool {
	if t.Untimed {
		return true
	}
	if t.Repeating {
		return a.resume(t, index, op)
	}
	if t.Free > 0 || a.Free {
		return true
	}
	m, l := a.memory, a.line(index)
	switch {
	case op == Load && l.holders.has(t.Place.Core):
		return true
	case op != Load && l.ownedBy(t.Place, m.Machine.Now()):
		m.rewrite(t, l, op)
		return true
	case l.waiting > 0 || l.freeAt > m.Machine.Now():
		r := m.requestOf(t)
		r.stage = accessing
		if op == CAS {
			r.stage = loading
			if l.holders.has(t.Place.Core) {
				r.stage, r.version = swapping, l.version
			}
		}
		a.enqueue(r, l)
		return false
	}
	a.fetch(t, index, l, op, &m.transfer)
	return true
}

// ownedBy reports whether a core has the only copy of the line.
func (l *line) ownedBy(p cpu.Place, now sim.Time) bool {
	if l.pollers > 0 && now >= l.keptUntil {
		l.spread = max(l.spread, l.pollSpread)
	}
	return l.owner.Core == p.Core && l.spread == sameCore && !l.cold
}

// fetch brings a line to t's core, at the given costs for each distance, and performs op.
func (a *Array) fetch(t *cpu.Task, index int, l *line, op Op, costs *[distances]sim.Time) {
	m := a.memory
	now := m.Machine.Now()
	from := between(l.owner, t.Place)
	var delay sim.Time
	switch {
	case l.cold:
		delay = a.bulk.Latency(t, index)
	case op == Load:
		delay = costs[from]
	default:
		delay = costs[max(from, l.spread)] // every copy must go
		if op == CAS && !l.holders.has(t.Place.Core) {
			delay += costs[from] // the load fetches only a copy
		}
	}
	a.charge(t, index, delay)
	if op == Load {
		// The first copy comes from the writer; further ones follow closely.
		if l.spread == sameCore {
			l.freeAt = now + min(delay, m.handoff[from])
		} else {
			l.freeAt = now + m.spec.CopyGap
		}
		l.share(t.Place)
		return
	}
	l.owner, l.spread, l.cold, l.holders = t.Place, sameCore, false, coreSet{}
	l.holders.add(t.Place.Core)
	l.keptUntil = 0
	l.freeAt = now + delay + m.retention[uint8(m.random.Uint64())]
	if op != Store {
		l.freeAt += m.spec.Atomic
		if m.spec.Reservations {
			// The store breaks each rival's reservation, and they all load the line again.
			l.freeAt += m.copies(l.waiting)
		}
	}
	m.rewrite(t, l, op)
}

// rewrite performs a write on a line that t's core owns.
func (m *Memory) rewrite(t *cpu.Task, l *line, op Op) {
	l.version++
	if op != Store {
		t.Stall(m.spec.Atomic, cpu.Computing)
	}
	if l.pollers > 0 {
		m.refetch(l)
	}
}

// copies returns the time to hand a copy of a line to the cores of some tasks.
func (m *Memory) copies(tasks int16) sim.Time {
	return m.spec.CopyGap * sim.Time(min(int(tasks), m.Machine.Spec.Cores-1))
}
