package cache

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Op is a kind of access to shared memory.
type Op uint8

// The kinds of access.
const (
	Load         Op = iota
	Store           // a plain store
	Atomic          // fetch-add, exchange and their like
	CAS             // a load, then compare-and-swap until one succeeds
	TestThenSwap    // a load, then one exchange
)

// loadsFirst reports whether op reads the line before it asks to own it.
func (op Op) loadsFirst() bool { return op >= CAS }

var (
	loadToSwap = basis.Sourced(3*sim.Nanosecond, "from a load to the swap that depends on it", "measured on Graviton2: one thread's compare-and-swap loop, less its fetch-add")
	failedSwap = basis.Estimated(10*sim.Nanosecond, "the mispredicted branch before a retry")
)

const noLine = -1

// line is the coherence state of one cache line. What an idle line needs comes first.
type line struct {
	number    int64
	freeAt    sim.Time  // until then it is on the move, or its owner keeps it
	arrivedAt sim.Time  // at its owner
	writtenAt sim.Time  // when the last write is complete
	keptUntil sim.Time  // when its pollers start to get copies of that write
	unwanted  sim.Time  // how long it had lain idle when it was last fetched
	owner     cpu.Place // the core that last wrote or fetched it
	version   uint32    // counts changes
	writer    int32     // the task that made the last one
	cold      bool      // no core holds it
	spread    distance  // how far apart its copies lie; sameCore if there is one
	waiting   int16
	pollers   int16
	holders   coreSet
	collision *line

	first, last *request
	passedOver  int16 // how often the first request has been
	polls

	scannedUntil sim.Time
	scanSpread   distance // how far apart the cores that scan it lie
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
// It may then change between Load and an op that starts with a load, to act on what it finds.
//
// An access to an idle line takes effect at once and t stalls afterwards. That
// saves a step and changes no order, as nobody else can have the line meanwhile.
func (a *Array) Access(t *cpu.Task, index int, op Op) bool {
	if t.Untimed {
		return true
	}
	if t.Repeating {
		return a.resume(t, op)
	}
	if t.Free > 0 || a.Free {
		return true
	}
	m, l := a.memory, a.line(index)
	now := t.Machine.Now()
	if m.spec.Migratory && op.loadsFirst() {
		op = Atomic // the load brings the line for good
	}
	switch {
	case op == Load && l.holders.has(t.Place.Core):
	case op != Load && l.keptBy(t.Place, now):
		t.Stall(m.write(t, l, op, now), cpu.Computing)
	case l.busy(now):
		a.request(t, index, l, op)
		return false
	default:
		delay, execution := a.fetch(t, index, l, op, &m.transfer)
		t.StallFor(delay, a.stall, execution)
	}
	return true
}

var longestKeep = basis.Estimated(200*sim.Nanosecond, "the most work for which a line is kept without a step")

// Quiet reports whether an item that has just been fetched is unlikely to be wanted within some time.
func (a *Array) Quiet(index int, within sim.Time) bool { return a.line(index).quiet(within) }

var farLonger = basis.Estimated(20, "a line is unlikely to be wanted within some time if it was idle so many times as long")

func (l *line) quiet(within sim.Time) bool {
	return l.waiting+l.pollers == 0 && l.unwanted >= sim.Time(farLonger)*within
}

var outOfUse = basis.Estimated(sim.Millisecond, "a line that was idle so long is kept without a step, even by a task that can be pre-empted")

// Keep, called by an action that has just written an item, tries to hold on to
// the line until t's stall and some work are over, and to write it again then.
// That saves a step, so it is done only where nobody is likely to notice: the work is
// short, the line had been idle far longer, and t cannot be pre-empted or the line is out of use.
func (a *Array) Keep(t *cpu.Task, index int, work sim.Time) (until sim.Time, kept bool) {
	l, now := a.line(index), a.memory.Machine.Now()
	time := t.TimeFor(work)
	length := t.Stalled() + time
	alone := l.quiet(length) && l.writer == int32(t.ID) && l.keptBy(t.Place, now)
	if !alone || work > longestKeep || l.unwanted < outOfUse && t.Preemptible() {
		return 0, false
	}
	t.Stall(time, cpu.Computing)
	l.version++
	l.writtenAt = now + length
	l.freeAt = max(l.freeAt, l.writtenAt)
	return l.writtenAt, true
}

func (l *line) busy(now sim.Time) bool { return l.waiting > 0 || l.freeAt > now }

// keptBy reports whether a core has the only copy of the line, and need not give it up yet.
func (l *line) keptBy(p cpu.Place, now sim.Time) bool {
	if l.pollers > 0 && now >= l.keptUntil {
		l.spread = max(l.spread, l.toPollers())
	}
	return l.owner.Core == p.Core && l.spread == sameCore && !l.cold && (l.waiting == 0 || now < l.freeAt)
}

// fetch brings a line to t's core, at the given costs for each distance, and performs op.
// It returns the time for each of the two.
func (a *Array) fetch(t *cpu.Task, index int, l *line, op Op, costs *[distances]sim.Time) (delay, execution sim.Time) {
	m := a.memory
	now := m.Machine.Now()
	from := between(l.owner, t.Place)
	l.unwanted = now - l.freeAt
	delay = max(l.writtenAt-now, 0) // an atomic in progress holds on to its line
	switch {
	case l.cold:
		delay = a.bulk.Latency(t, index)
	case op == Load:
		delay += costs[from]
	default:
		delay += costs[max(from, l.spread)] // every copy must go
		if op.loadsFirst() && !l.holders.has(t.Place.Core) {
			delay += costs[from] // the load fetches only a copy
		}
		if l.waiting > 0 && from != sameCore {
			delay += m.interference(l, op)
		}
	}
	a.tellWatch(t, index, delay)
	arrival := now + delay
	if from != sameCore || l.cold {
		l.arrivedAt = arrival
	}
	if op == Load {
		// The first copy comes from the writer; further ones follow closely.
		if l.spread == sameCore {
			l.freeAt = now + min(delay, m.handoff[from])
		} else {
			l.freeAt = now + m.spec.CopyGap
		}
		l.share(t.Place)
		return delay, 0
	}
	l.owner, l.spread, l.cold, l.holders = t.Place, sameCore, false, coreSet{}
	l.holders.add(t.Place.Core)
	l.keptUntil, l.writer = 0, int32(t.ID)
	l.freeAt = arrival + max(m.drawRetention(), m.execution[op])
	return delay, m.write(t, l, op, arrival)
}

// write performs op on a line that t's core owns from a given time, and returns how long that takes.
func (m *Memory) write(t *cpu.Task, l *line, op Op, from sim.Time) sim.Time {
	time := m.execution[op]
	if l.writer != int32(t.ID) {
		l.writer = int32(t.ID)
		time += max(l.writtenAt-from, 0) // the threads of a core take turns
	}
	l.version++
	l.writtenAt = from + time
	if l.pollers > 0 {
		m.refetch(l)
	}
	return time
}

// interference returns what the requests still waiting for a line add to a change of its owner.
func (m *Memory) interference(l *line, op Op) sim.Time {
	each := m.spec.QueueCost
	if m.spec.Reservations && op != Store {
		each += m.spec.CopyGap // the last store broke each rival's reservation, and they all load the line again
	}
	return each * m.rivalCores(l.waiting)
}

// rivalCores returns how many other cores some tasks can be on, as a factor for a time.
func (m *Memory) rivalCores(tasks int16) sim.Time {
	return sim.Time(min(int(tasks), m.Machine.Spec.Cores-1))
}
