package cache

import (
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// request is an access that found its line busy. Its task polls meanwhile, and
// its action runs again only when the access is over or has an outcome to look at.
type request struct {
	next    *request // in the line's queue
	place   cpu.Place
	since   sim.Time
	task    *cpu.Task
	array   *Array
	line    *line
	index   int32
	version uint32 // that a compare-and-swap expects
	op      Op
	stage   stage
	resumes cpu.Activity // what its task was doing before
}

// stage is how far a contended access has come.
type stage uint8

const (
	writing  stage = iota // a store or a plain atomic
	loading               // a load, which a swap may follow
	swapping              // the swap after a load
)

// request puts t in the queue for a busy line, at the first stage of op that needs the line.
func (a *Array) request(t *cpu.Task, index int, l *line, op Op) {
	m := a.memory
	if t.ID >= len(m.requests) {
		m.addRequests()
	}
	r := m.requests[t.ID]
	r.array, r.index, r.op, r.place = a, int32(index), op, t.Place
	switch {
	case op == Store || op == Atomic:
		r.stage = writing
	case l.holders.has(t.Place.Core):
		r.stage, r.version = swapping, l.version
	default:
		r.stage = loading
	}
	r.startWaiting()
	m.enqueue(r, l)
}

// addRequests gives each new task its request. They lie together, for the sake of the host's cache.
func (m *Memory) addRequests() {
	tasks := m.Machine.Tasks()[len(m.requests):]
	requests := make([]request, len(tasks))
	for i, t := range tasks {
		requests[i].task = t
		m.requests = append(m.requests, &requests[i])
	}
}

func (r *request) startWaiting() {
	t := r.task
	if r.resumes = t.Activity(); r.resumes == cpu.Computing {
		t.SetActivity(r.array.stall)
	}
	t.Repeating = true
	t.Poll()
}

// enqueue adds a request to a line's queue. The first there has the alarm that goes off when the line comes free.
func (m *Memory) enqueue(r *request, l *line) {
	r.line, r.next, r.since = l, nil, m.Machine.Now()
	if l.waiting++; l.waiting == 1 {
		l.first = r
		r.task.SetAlarm(max(l.freeAt, r.since), m.onFree)
	} else {
		l.last.next = r
	}
	l.last = r
}

// grantNext hands a line that has come free to the nearest of the oldest requests.
func (m *Memory) grantNext(first *cpu.Task, _, _ int) {
	l, now := m.requests[first.ID].line, m.Machine.Now()
	if l.freeAt > now {
		first.SetAlarm(l.freeAt, m.onFree)
		return
	}
	winner := l.dequeue(m.spec.NearWindow)
	next := l.first
	winner.array.tellWatch(winner.task, int(winner.index), now-winner.since)
	// A queued request has done part of its travelling while it waited.
	m.serve(winner, l, &m.handoff)
	if next != nil {
		next.task.SetAlarm(max(l.freeAt, now), m.onFree)
	}
}

// dequeue removes the nearest of the first few requests.
func (l *line) dequeue(window int) *request {
	var beforeWinner *request
	winner := l.first
	// A request is passed over only so often, or far cores would starve.
	if winner.next != nil && int(l.passedOver) < window-1 {
		nearest := l.rank(winner)
		for r := winner; window > 1 && r.next != nil && nearest > sameCore; window, r = window-1, r.next {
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
	return winner
}

// rank is a request's distance from the line. The threads of a core that are
// waiting when a line arrives all get their turn; one that asks later finds it leaving.
func (l *line) rank(r *request) distance {
	d := between(l.owner, r.place)
	if d == sameCore && r.since >= l.arrivedAt {
		return distances
	}
	return d
}

// serve performs the present stage of a request that has its line. A
// compare-and-swap goes on by itself until it succeeds.
func (m *Memory) serve(r *request, l *line, costs *[distances]sim.Time) {
	t, a, now := r.task, r.array, m.Machine.Now()
	part, found := r.op, l.version
	switch r.stage {
	case loading:
		part = Load
	case swapping:
		part = Atomic
	}
	var delay, execution sim.Time
	switch kept := l.keptBy(r.place, now); {
	case part == Load && l.holders.has(r.place.Core):
	case part != Load && kept:
		execution = m.write(t, l, part, now)
	default:
		delay, execution = a.fetch(t, int(r.index), l, part, costs)
	}

	if r.op == CAS && r.stage == loading {
		r.swapAfter(delay+loadToSwap, found)
		return
	}
	if r.op == CAS && found != r.version {
		l.version = found // a failed swap changes nothing, and returns the value for the next try
		if delay += execution + failedSwap; now+delay >= l.freeAt || l.pollers > 0 {
			r.swapAfter(delay, found)
			return
		}
		execution = m.write(t, l, Atomic, now+delay) // the line is still its own then, so this try cannot fail
	}
	r.version = found
	t.SetActivity(r.resumes)
	t.StallFor(delay, a.stall, execution)
	t.Repeat()
}

// swapAfter makes a request ask for its line again after a delay, to swap if nobody has changed it.
func (r *request) swapAfter(delay sim.Time, expected uint32) {
	m := r.array.memory
	r.stage, r.version = swapping, expected
	r.task.SetAlarm(m.Machine.Now()+delay, m.onSwap)
}

// trySwap is the alarm of swapAfter.
func (m *Memory) trySwap(t *cpu.Task, _, _ int) {
	r, now := m.requests[t.ID], m.Machine.Now()
	if l := r.array.line(int(r.index)); !l.keptBy(r.place, now) && l.busy(now) {
		m.enqueue(r, l)
	} else {
		m.serve(r, l, &m.transfer)
	}
}

// resume ends an access whose request has been served, unless its load is to be followed by a swap.
func (a *Array) resume(t *cpu.Task, op Op) bool {
	r := a.memory.requests[t.ID]
	if r.stage != loading || !op.loadsFirst() {
		t.Repeating = false
		return true
	}
	loaded := t.Stalled()
	r.op = op
	r.startWaiting()
	r.swapAfter(loaded+loadToSwap, r.version)
	return false
}
