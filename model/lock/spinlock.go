package lock

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Spinlocks is an array of spinlocks.
type Spinlocks struct {
	*Class
	system *System
	lines  *cache.Array
	words  table[spinWord]
	spin   cpu.Activity
	// engaged counts the tasks that hold or await any of the locks.
	engaged int

	attempt   cache.Op
	unlock    cache.Op
	testRetry bool

	acquire, hold, readGuarded, release, sleep, lookAgain cpu.Action
}

type spinWord struct {
	holder  *cpu.Task
	since   sim.Time
	pollers []*cpu.Task
	// nextToSleep is the poller that is nearest to its limit.
	nextToSleep *proc
}

// NewSpinlocks returns a spinlock in each of the first n items of lines.
// Waiting for one counts as "Spin:" and the name.
func (s *System) NewSpinlocks(name string, n int, lines *cache.Array) *Spinlocks {
	l := &Spinlocks{
		Class: s.newClass("Spin:"+name, n, lines), system: s, lines: lines,
		words:   newTable(n, func(w *spinWord) bool { return w.holder == nil && len(w.pollers) == 0 }),
		attempt: cache.Atomic, unlock: cache.Store, testRetry: s.testRetry,
	}
	l.spin, l.Class.check = s.Machine.Activity(l.Name), l.check
	if s.testFirst {
		l.attempt = cache.TestThenSwap
	}
	l.acquire = func(t *cpu.Task, i, _ int) { l.Take(t, i) }
	l.hold = func(t *cpu.Task, i, work int) {
		if l.Take(t, i) {
			l.DropAfter(t, i, sim.Time(work))
		}
	}
	l.readGuarded = l.readFields
	l.release, l.sleep, l.lookAgain = l.drop, l.backOff, l.stopPolling
	return l
}

// InStateWord makes the locks bits of a word that also changes by atomics, so
// that they work alike on all architectures. testRetry says whether waiters read before they try.
func (l *Spinlocks) InStateWord(testRetry bool, unlock cache.Op) *Spinlocks {
	l.attempt, l.unlock, l.testRetry = cache.Atomic, unlock, testRetry
	return l
}

// Acquire returns once t holds lock i.
func (l *Spinlocks) Acquire(t *cpu.Task, i int) {
	if !t.Untimed {
		t.Do(l.acquire, i, 0)
		t.Sync()
		t.Checked.Asks(l.Class)
	}
}

// Release queues the release of lock i.
func (l *Spinlocks) Release(t *cpu.Task, i int) {
	if !t.Untimed && !t.FoldWork(func(work sim.Time) bool { return l.dropInStep(t, i, work) }) {
		t.Do(l.release, i, 0)
	}
	t.Checked.LetsGo(l.Class)
}

// Hold queues a whole critical section whose outcome the program does not need.
func (l *Spinlocks) Hold(t *cpu.Task, i int, work sim.Time) {
	if !t.Untimed {
		t.Do(l.hold, i, int(work))
	}
}

// Take, called by an action, reports whether t now holds lock i. If not, the
// action must return at once: it will run again for the next attempt.
func (l *Spinlocks) Take(t *cpu.Task, i int) bool {
	if t.Untimed {
		return true
	}
	w := l.whenFree(t, i, l.attempt)
	if w == nil {
		return false
	}
	w.holder, w.since = t, t.Machine.Now()
	l.Exclusive++
	l.engaged++
	if l.Free {
		t.Free++
	}
	return true
}

// Swap is Take for a compare-and-swap on the word that holds lock i, which
// must wait until nobody holds the lock but does not take it.
func (l *Spinlocks) Swap(t *cpu.Task, i int) bool {
	if t.Untimed {
		return true
	}
	if l.engaged == 0 { // as is usual, so there is no need to look this one up
		return l.Free || l.lines.Access(t, i, cache.CAS)
	}
	w := l.whenFree(t, i, cache.CAS)
	if w != nil && len(w.pollers) > 0 {
		l.alert(t, i, w) // they too have seen it free
	}
	return w != nil
}

// whenFree makes one attempt, and returns the lock's state if it found it free.
func (l *Spinlocks) whenFree(t *cpu.Task, i int, op cache.Op) *spinWord {
	w, spinning := l.words.get(i), t.Activity() == l.spin
	retryTests := l.testRetry || op != cache.Atomic
	if spinning && retryTests && op != cache.CAS {
		op = cache.TestThenSwap
		if l.system.procOf(t).sawFree {
			op = cache.Atomic // the poll was its test
		}
	}
	if op != cache.Atomic && w.holder != nil {
		op = cache.Load // the test fails
	}
	if !l.Free && !l.lines.Access(t, i, op) {
		return nil
	}
	if w.holder != nil {
		l.keepSpinning(l.system.procOf(t), i, w, retryTests)
		return nil
	}
	if spinning {
		l.finishSpinning(l.system.procOf(t))
	}
	return w
}

func (l *Spinlocks) drop(t *cpu.Task, i, _ int) {
	if !l.lines.Access(t, i, l.unlock) {
		return
	}
	w := l.words.get(i)
	if w.holder != t {
		sim.Fail("%s released %s %d, which it does not hold", t.Name, l.Name, i)
	}
	w.holder = nil
	l.engaged--
	l.Held += t.Machine.Now() - w.since
	if len(w.pollers) > 0 {
		l.alert(t, i, w)
	}
	if l.Free {
		t.Free--
	}
}
