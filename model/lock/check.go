package lock

import (
	"slices"

	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Check fails the simulation if the state of any lock is unsound. With idle,
// which says that all processes are at rest, none may be held or awaited.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (s *System) Check(idle bool) {
	for _, c := range s.classes {
		c.check(idle)
	}
}

func (l *Spinlocks) check(idle bool) {
	engaged := 0
	for _, p := range l.system.procs {
		if p.spinningOn == l {
			engaged++
		}
	}
	for i, w := range l.words.inUse {
		if w.holder != nil {
			engaged++
		}
		if idle {
			sim.Fail("%s %d is held or polled, though all processes are at rest", l.Name, i)
		}
		if slices.Contains(w.pollers, w.holder) {
			sim.Fail("%s polls %s %d, which it holds", w.holder.Name, l.Name, i)
		}
	}
	if engaged != l.engaged {
		sim.Fail("%d processes hold or await %s, but %d are counted", engaged, l.Name, l.engaged)
	}
}

func (l *LWLocks) check(idle bool) {
	for i, w := range l.words.inUse {
		switch {
		case w.exclusive && len(w.holders) != 1:
			sim.Fail("%s %d is held exclusively, by %d processes", l.Name, i, len(w.holders))
		case idle && len(w.holders) > 0:
			sim.Fail("%s is at rest, and still holds %s %d", w.holders[0].Name, l.Name, i)
		case idle && (w.first != nil || w.wakeBlocked):
			sim.Fail("%s %d awaits a waiter, though all processes are at rest", l.Name, i)
		}
		queued := 0
		for p := w.first; p != nil; p = p.next {
			if queued++; queued > len(l.system.procs) || !p.inQueue || p.queuedOn != l || p.queueIndex != i || (p.next == nil) != (p == w.last) {
				sim.Fail("the queue of %s %d is broken at %s", l.Name, i, p.task.Name)
			}
		}
	}
}

// HeldAlone reports whether t holds lock i exclusively, and nobody else holds it.
func (l *LWLocks) HeldAlone(t *cpu.Task, i int) bool {
	w := l.words.get(i)
	return w.exclusive && len(w.holders) == 1 && w.holders[0] == t
}

// inUse yields the locks that are not idle.
func (t *table[W]) inUse(yield func(int, *W) bool) {
	for i := range t.entries {
		for e := &t.entries[i]; e != nil; e = e.collision {
			if !t.idle(&e.word) && !yield(e.index, &e.word) {
				return
			}
		}
	}
}
