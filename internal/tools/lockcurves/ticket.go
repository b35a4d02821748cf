package lockcurves

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// ticketLock is a fair spinlock. PostgreSQL has none, so it is built here, on
// the same polling of a line as PostgreSQL's spinlocks.
type ticketLock struct {
	lines         *cache.Array
	next, serving int
	waiters       []waiter // by ticket, modulo the threads

	await, lookAgain cpu.Action
}

type waiter struct {
	polling *cpu.Task
	polled  bool
}

const (
	spinWork = 2 * sim.Nanosecond
	// longestPoll is how long a waiter may go without a chance of being pre-empted.
	longestPoll = 100 * sim.Microsecond
)

func (b *bench) ticketLock() operation {
	l := &ticketLock{lines: b.lines, waiters: make([]waiter, b.Threads)}
	l.await, l.lookAgain = l.awaitTurn, l.stopPolling
	take, release := cpu.Action(l.takeTicket), cpu.Action(l.serveNext)
	return func(t *cpu.Task) {
		t.Do(take, lockLine, 0)
		b.criticalSection(t)
		t.Do(release, lockLine, 0)
	}
}

func (l *ticketLock) takeTicket(t *cpu.Task, i, _ int) {
	if l.lines.Access(t, i, cache.Atomic) {
		t.Next(spinWork, l.await, i, l.next)
		l.next++
	}
}

// awaitTurn reads the ticket being served, and polls if it is another's.
func (l *ticketLock) awaitTurn(t *cpu.Task, i, ticket int) {
	w := l.waiter(ticket)
	if w.polled {
		w.polled = false
		if l.serving != ticket {
			t.Again(spinWork) // a step that takes time can be pre-empted
		}
		return
	}
	if l.lines.Access(t, i, cache.Load) && l.serving != ticket {
		w.polling = t
		l.lines.StartPolling(t, i, t.TimeFor(spinWork))
		t.Poll()
		t.SetAlarm(t.Machine.Now()+longestPoll, l.lookAgain)
	}
}

func (l *ticketLock) stopPolling(t *cpu.Task, i, ticket int) {
	*l.waiter(ticket) = waiter{polled: true}
	l.lines.StopPolling(t, i)
	t.Repeat()
}

func (l *ticketLock) waiter(ticket int) *waiter { return &l.waiters[ticket%len(l.waiters)] }

func (l *ticketLock) serveNext(t *cpu.Task, i, _ int) {
	if !l.lines.Access(t, i, cache.Store) {
		return
	}
	l.serving++
	if next := l.waiter(l.serving).polling; next != nil {
		_, seen := l.lines.SeenAt(t, next, i)
		next.SetAlarm(seen, l.lookAgain)
	}
}
