package cache

import (
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// request is a task's place in the queue for a busy line.
type request struct {
	task    *cpu.Task
	line    *line
	next    *request
	stage   stage
	granted bool
	version uint32 // that a compare-and-swap expects
	since   sim.Time
	resumes cpu.Activity
}

// stage is how far a contended access has come.
type stage uint8

const (
	writing  stage = iota // a store or a plain atomic
	loading               // a load, which a swap may follow
	swapping              // the swap after a load
)

// newRequest returns t's request, ready for the first stage of op that needs the line.
func (m *Memory) newRequest(t *cpu.Task, l *line, op Op) *request {
	for len(m.requests) <= t.ID {
		m.requests = append(m.requests, &request{task: m.Machine.Tasks()[len(m.requests)]})
	}
	r := m.requests[t.ID]
	switch {
	case op == Store || op == Atomic:
		r.stage = writing
	case l.holders.has(t.Place.Core):
		r.stage, r.version = swapping, l.version
	default:
		r.stage = loading
	}
	return r
}

// enqueue makes a task wait for a line. The first in the queue has the alarm
// that goes off when the line comes free.
func (a *Array) enqueue(r *request, l *line) {
	m, t := a.memory, r.task
	r.line, r.next, r.granted, r.since, r.resumes = l, nil, false, m.Machine.Now(), t.Activity()
	if r.resumes == cpu.Computing {
		t.SetActivity(a.stall)
	}
	t.Repeating = true
	t.Poll()
	if l.waiting++; l.waiting == 1 {
		l.first = r
		t.SetAlarm(max(l.freeAt, r.since), m.arbitrate)
	} else {
		l.last.next = r
	}
	l.last = r
}

// grantNext hands a line that has come free to the nearest of the oldest requests.
func (m *Memory) grantNext(first *cpu.Task, _, _ int) {
	l := m.requests[first.ID].line
	if l.freeAt > m.Machine.Now() {
		first.SetAlarm(l.freeAt, m.arbitrate)
		return
	}
	var beforeWinner *request
	winner, nearest := l.first, l.rank(l.first)
	// A request is passed over only so often, or far cores would starve.
	if l.passedOver < int16(m.spec.NearWindow)-1 {
		r := l.first
		for seen := 1; seen < m.spec.NearWindow && r.next != nil && nearest > sameCore; seen, r = seen+1, r.next {
			if d := l.rank(r.next); d < nearest {
				beforeWinner, winner, nearest = r, r.next, d
			}
		}
	}
	if beforeWinner == nil {
		l.first, l.passedOver = winner.next, 0
	} else {
		beforeWinner.next = winner.next
		l.passedOver++
	}
	if l.last == winner {
		l.last = beforeWinner
	}
	l.waiting--
	next := l.first
	winner.granted = true
	winner.task.SetActivity(winner.resumes)
	winner.task.Repeat()
	if next != nil {
		next.task.SetAlarm(max(l.freeAt, m.Machine.Now()), m.arbitrate)
	}
}

// rank is a request's distance from the line. The threads of a core that are
// waiting when a line arrives all get their turn; one that asks later finds it leaving.
func (l *line) rank(r *request) distance {
	d := between(l.owner, r.task.Place)
	if d == sameCore && r.since >= l.arrivedAt {
		return distances
	}
	return d
}

// resume continues an access that could not finish in one go.
func (a *Array) resume(t *cpu.Task, index int, op Op) bool {
	m, l := a.memory, a.line(index)
	r, now := m.requests[t.ID], m.Machine.Now()
	kept, costs := l.keptBy(t.Place, now), &m.transfer
	if r.granted {
		// A queued request has done part of its travelling while it waited.
		r.granted, costs = false, &m.handoff
		if m.Watch != nil {
			m.Watch(t, a, index, now-r.since)
		}
	} else if !kept && l.busy(now) {
		a.enqueue(r, l)
		return false
	}

	part := [...]Op{writing: op, loading: Load, swapping: Atomic}[r.stage]
	found := l.version
	switch {
	case part == Load && l.holders.has(t.Place.Core):
	case part != Load && kept:
		m.write(t, l, part, now)
	default:
		a.fetch(t, index, l, part, costs)
	}
	switch {
	case r.stage == loading && op.loadsFirst():
		t.Stall(loadToSwap, cpu.Computing)
	case r.stage == swapping && op == CAS && found != r.version:
		l.version = found // a failed swap changes nothing, and returns the value for the next try
		t.Stall(failedSwap, cpu.Computing)
	default:
		t.Repeating = false
		return true
	}
	r.stage, r.version = swapping, found
	t.Again(0)
	return false
}
