package lock

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Mode is how an LWLock is held.
type Mode int

// The modes of an LWLock.
const (
	Exclusive Mode = iota
	Shared
)

// request is a Mode with flags that say what to do when the lock is busy.
type request int

const (
	modeBit     request = 1 << iota
	conditional         // give up
	untilFree           // sleep until it is free, then give up
	observing           // with untilFree: never take it
	retrying            // the process has slept once
)

func (r request) mode() Mode { return Mode(r & modeBit) }

// LWLocks is an array of lightweight locks. In every release a newcomer may
// take a lock that suits its holders, and a woken waiter must compete again.
type LWLocks struct {
	*Class
	system *System
	lines  *cache.Array
	words  table[lwWord]
	guards *Spinlocks // of the whole state, or with atomic locks of the queue
	wait   cpu.Activity

	acquire, release, post cpu.Action
}

// lwlockDesign is a way to change an LWLock's state. Both methods are steps.
type lwlockDesign interface {
	// lwLockAcquire takes a request as its argument.
	lwLockAcquire(t *cpu.Task, i, request int)
	lwLockRelease(t *cpu.Task, i, _ int)
}

// lwlockDesigns has a design for each value of postgres.lwlocks.
var lwlockDesigns = map[settings.LWLockKind]func(*LWLocks) lwlockDesign{
	settings.GuardedLWLocks: newGuardedLWLocks,
	settings.AtomicLWLocks:  newAtomicLWLocks,
}

type lwWord struct {
	holders     []*cpu.Task
	exclusive   bool
	wakeBlocked bool // the opposite of releaseOK: a woken waiter has yet to run
	hasWaiters  bool // of atomic locks only
	since       sim.Time
	first, last *proc
}

// NewLWLocks returns an LWLock in each of the first n items of lines.
// Sleeping on one counts as "LWLock:" and the name.
func (s *System) NewLWLocks(name string, n int, lines *cache.Array) *LWLocks {
	l := &LWLocks{
		Class: s.newClass("LWLock:"+name, n, lines), system: s, lines: lines,
		words: newTable(n, func(w *lwWord) bool {
			return len(w.holders) == 0 && w.first == nil && !w.wakeBlocked && !w.hasWaiters
		}),
		guards: s.NewSpinlocks(name, n, lines),
	}
	l.Class.check = l.check
	l.wait, l.post = s.Machine.Activity(l.Name), l.postNext
	design := lwlockDesigns[cmp.Or(s.spec.LWLocks, settings.GuardedLWLocks)](l)
	l.acquire, l.release = design.lwLockAcquire, design.lwLockRelease
	return l
}

// Acquire returns once t holds lock i.
func (l *LWLocks) Acquire(t *cpu.Task, i int, mode Mode) {
	if !t.Untimed {
		l.QueueAcquire(t, i, mode)
		t.Sync()
	}
}

// QueueAcquire queues the acquisition of lock i, for a program that need not
// look at what the lock guards. The steps that it queues next run under the lock.
func (l *LWLocks) QueueAcquire(t *cpu.Task, i int, mode Mode) {
	if !t.Untimed { // apart from the rest, so that Go inlines it
		l.queueAcquire(t, i, mode)
	}
}

func (l *LWLocks) queueAcquire(t *cpu.Task, i int, mode Mode) {
	t.Do(l.acquire, i, int(mode))
	t.Checked.Asks(l.Class)
}

// Release queues the release of lock i.
func (l *LWLocks) Release(t *cpu.Task, i int) {
	if !t.Untimed {
		l.queueRelease(t, i)
	}
}

func (l *LWLocks) queueRelease(t *cpu.Task, i int) {
	t.Do(l.release, i, 0)
	t.Checked.LetsGo(l.Class)
}

// Hold queues a whole critical section whose outcome the program does not need.
func (l *LWLocks) Hold(t *cpu.Task, i int, mode Mode, work sim.Time) {
	l.QueueAcquire(t, i, mode)
	t.Compute(work)
	l.Release(t, i)
}

// TryAcquire is LWLockConditionalAcquire.
func (l *LWLocks) TryAcquire(t *cpu.Task, i int, mode Mode) bool {
	return l.ask(t, i, request(mode)|conditional)
}

// AcquireOrWait takes lock i if it is free. Otherwise it sleeps until the
// lock is released, and returns false without it.
func (l *LWLocks) AcquireOrWait(t *cpu.Task, i int) bool {
	return l.ask(t, i, request(Exclusive)|untilFree)
}

// WaitUntilFree queues a sleep that lasts while someone holds lock i
// exclusively. It stands for LWLockWaitForVar.
func (l *LWLocks) WaitUntilFree(t *cpu.Task, i int) {
	if !t.Untimed {
		t.Do(l.acquire, i, int(request(Shared)|untilFree|observing))
	}
}

func (l *LWLocks) ask(t *cpu.Task, i int, r request) bool {
	if t.Untimed {
		return true
	}
	t.Do(l.acquire, i, int(r))
	t.Sync()
	acquired := l.system.procOf(t).acquired
	if acquired {
		t.Checked.Asks(l.Class)
	}
	return acquired
}

// grant gives t the lock if its holders allow that.
func (l *LWLocks) grant(t *cpu.Task, i int, w *lwWord, r request) bool {
	ok := len(w.holders) == 0 || r.mode() == Shared && !w.exclusive
	if r > modeBit {
		l.system.procOf(t).acquired = ok
	}
	if !ok || r&observing != 0 {
		return ok
	}
	l.countHolds(w, t.Machine.Now())
	w.exclusive = r.mode() == Exclusive
	w.holders = append(w.holders, t)
	if w.exclusive {
		l.Exclusive++
		slot := i & (len(l.exclusiveAt) - 1)
		if l.exclusiveAt[slot]++; l.stallNext > 0 && slot == l.stallAt {
			t.Next(0, stallHolder, 0, int(l.stallNext))
			l.stallNext = 0
		}
	} else {
		l.Shared++
	}
	if l.Free {
		t.Free++
	} else if misses := t.TakeColdStart(); misses > 0 {
		t.Next(0, warmUpHolder, 0, int(misses))
	}
	return true
}

func warmUpHolder(t *cpu.Task, _, length int) { t.Stall(sim.Time(length), cpu.Computing) }

func stallHolder(t *cpu.Task, _, length int) { t.Stall(sim.Time(length), cpu.RunQueue) }

// letGo removes t's hold, and reports whether the lock is now free.
func (l *LWLocks) letGo(t *cpu.Task, i int, w *lwWord) bool {
	n, last := slices.Index(w.holders, t), len(w.holders)-1
	if n < 0 {
		sim.Fail("%s released %s %d, which it does not hold", t.Name, l.Name, i)
	}
	l.countHolds(w, t.Machine.Now())
	w.holders[n], w.holders = w.holders[last], w.holders[:last]
	if l.Free {
		t.Free--
	}
	if last == 0 {
		w.exclusive = false
	}
	return last == 0
}

// countHolds is called before each change of holders, as a much shared lock may never come free.
func (l *LWLocks) countHolds(w *lwWord, now sim.Time) {
	if holders := sim.Time(len(w.holders)); holders > 0 {
		l.Held += now - w.since
		l.AlsoHeld += (holders - 1) * (now - w.since)
	}
	w.since = now
}
