package lock

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
)

// atomicLWLocks is lwlock.c from 9.5. An LWLock's holders are counted in one
// atomic word, and only its queue needs a lock.
type atomicLWLocks struct {
	*LWLocks
	queueSelf, attemptAgain, dequeueSelf, allowWakeups, wakeup cpu.Action
}

func newAtomicLWLocks(locks *LWLocks) lwlockDesign {
	l := &atomicLWLocks{LWLocks: locks}
	l.guards.InStateWord(true, cache.Atomic)
	l.queueSelf, l.attemptAgain, l.dequeueSelf = l.lwLockQueueSelf, l.attemptWhileQueued, l.lwLockDequeueSelf
	l.allowWakeups, l.wakeup = l.setReleaseOK, l.lwLockWakeup
	return l
}

func (l *atomicLWLocks) access(t *cpu.Task, i int, op cache.Op) bool {
	return l.Free || l.lines.Access(t, i, op)
}

// lwLockAcquire starts with LWLockAttemptLock, which swaps even when it finds the lock busy.
func (l *atomicLWLocks) lwLockAcquire(t *cpu.Task, i, arg int) {
	r, op := request(arg), cache.CAS
	if r&observing != 0 {
		op = cache.Load
	}
	if l.access(t, i, op) && !l.grant(t, i, l.words.get(i), r) && r&conditional == 0 {
		t.Then(0, l.queueSelf, i, arg)
		t.Then(0, l.attemptAgain, i, arg)
	}
}

func (l *atomicLWLocks) lwLockQueueSelf(t *cpu.Task, i, arg int) {
	l.guards.Free = l.Free
	if !l.guards.Take(t, i) {
		return
	}
	r, w := request(arg), l.words.get(i)
	w.hasWaiters = true
	t.Stall(t.Machine.Spec.Atomic, cpu.Computing)
	l.join(t, i, w, r, r&untilFree != 0)
	l.guards.DropAfter(t, i, guardedWork)
}

// attemptWhileQueued tries once more, since the holder may have left before it could see the waiter.
func (l *atomicLWLocks) attemptWhileQueued(t *cpu.Task, i, arg int) {
	if !l.access(t, i, cache.CAS) {
		return
	}
	r := request(arg)
	if l.grant(t, i, l.words.get(i), r) {
		t.Next(0, l.dequeueSelf, i, 0)
		return
	}
	l.Blocks++
	t.ThenAwait(l.wait)
	if r&untilFree == 0 {
		t.Then(0, l.allowWakeups, i, 0)
		t.Then(0, l.acquire, i, arg)
	}
}

func (l *atomicLWLocks) lwLockDequeueSelf(t *cpu.Task, i, _ int) {
	if !l.guards.Take(t, i) {
		return
	}
	w, self := l.words.get(i), l.system.procOf(t)
	found := self.inQueue
	if found {
		var before *proc
		for p := w.first; p != self; before, p = p, p.next {
			if l.system.spec.LWLockQueueScan {
				l.passOver(t, p)
			}
		}
		w.unlink(before, self)
		self.queuedOn = nil
	}
	w.hasWaiters = w.first != nil
	l.guards.DropAfter(t, i, guardedWork)
	if !found { // a releaser has chosen this process already, and its post must be used up
		t.Then(0, l.allowWakeups, i, 0)
		t.ThenAwait(l.wait)
	}
}

func (l *atomicLWLocks) setReleaseOK(t *cpu.Task, i, _ int) {
	if l.access(t, i, cache.Atomic) {
		l.words.get(i).wakeBlocked = false
	}
}

func (l *atomicLWLocks) lwLockRelease(t *cpu.Task, i, _ int) {
	if !l.access(t, i, cache.Atomic) {
		return
	}
	if w := l.words.get(i); l.letGo(t, i, w) && w.hasWaiters && !w.wakeBlocked {
		t.Then(0, l.wakeup, i, 0)
	}
}

func (l *atomicLWLocks) lwLockWakeup(t *cpu.Task, i, _ int) {
	if !l.guards.Take(t, i) {
		return
	}
	w := l.words.get(i)
	hadWaiters := w.first != nil
	w.wakeBlocked = false
	l.chooseWaiters(t, w, true)
	w.hasWaiters = w.first != nil || hadWaiters && l.system.spec.LWLockStaleFlag
	l.guards.DropAfter(t, i, guardedWork)
	l.thenWakeChosen(t)
}
