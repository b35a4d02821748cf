package lock

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// guardedLWLocks is lwlock.c through 9.4. A spinlock guards an LWLock's state, so
// even a shared hold takes that spinlock twice.
type guardedLWLocks struct{ *LWLocks }

var guardedWork = basis.Estimated(5*sim.Nanosecond, "the tests and updates under an LWLock's spinlock")

func newGuardedLWLocks(l *LWLocks) lwlockDesign { return guardedLWLocks{l} }

func (l guardedLWLocks) lwLockAcquire(t *cpu.Task, i, arg int) {
	l.guards.Free = l.Free
	if !l.guards.Take(t, i) {
		return
	}
	r, w := request(arg), l.words.get(i)
	if r&retrying != 0 {
		w.wakeBlocked = false
	}
	if l.grant(t, i, w, r) || r&conditional != 0 {
		l.guards.DropAfter(t, i, guardedWork)
		return
	}
	l.Blocks++
	l.join(t, i, w, r, r&observing != 0)
	l.guards.DropAfter(t, i, guardedWork)
	t.ThenAwait(l.wait)
	if r&untilFree == 0 {
		t.Then(0, l.acquire, i, int(r|retrying))
	}
}

func (l guardedLWLocks) lwLockRelease(t *cpu.Task, i, _ int) {
	if !l.guards.Take(t, i) {
		return
	}
	if w := l.words.get(i); l.letGo(t, i, w) && w.first != nil && !w.wakeBlocked {
		l.chooseWaiters(t, w, false)
	}
	l.guards.DropAfter(t, i, guardedWork)
	l.thenWakeChosen(t)
}
