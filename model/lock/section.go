package lock

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// A spinlock's holder reads the fields beside the lock, follows them to other lines, and lets go.

// section is what a holder has yet to fetch.
type section struct {
	fetching sim.Time
	on       cpu.Activity
}

func (s *section) await(t *cpu.Task) {
	if s.fetching > 0 {
		t.Stall(s.fetching, s.on)
		s.fetching = 0
	}
}

// Fetch, called between Take and DropAfter, adds the wait for a line that the guarded fields point to.
func (l *Spinlocks) Fetch(t *cpu.Task, time sim.Time, on cpu.Activity) {
	if !t.Untimed {
		s := &l.system.procOf(t).section
		s.fetching, s.on = s.fetching+time, on
	}
}

var lockToLoad = basis.Estimated(3*sim.Nanosecond, "from winning a lock to reading what it guards")

// DropAfter, called by an action, releases lock i after some work on the fields beside it.
// Spinners may take the line before the holder reads those, and again before it lets go.
func (l *Spinlocks) DropAfter(t *cpu.Task, i int, work sim.Time) {
	if t.Untimed {
		return
	}
	s := &l.system.procOf(t).section
	if s.fetching > 0 && l.lines.Quiet(i, s.fetching) {
		s.await(t) // nobody will notice the order
	}
	if s.fetching > 0 || !l.dropInStep(t, i, work) {
		t.Next(max(work-lockToLoad, 0), l.release, i, 0)
		t.Next(min(work, lockToLoad), l.readGuarded, i, 0)
	}
}

func (l *Spinlocks) readFields(t *cpu.Task, i, _ int) {
	if !t.Machine.Spec.Has(settings.GuardedFields) || l.lines.Access(t, i, cache.Load) {
		l.system.procOf(t).await(t)
	}
}

// dropInStep ends a critical section without another step, if its line can be kept for so long.
func (l *Spinlocks) dropInStep(t *cpu.Task, i int, work sim.Time) bool {
	w := l.words.get(i)
	if w.holder != t || len(w.pollers) > 0 || l.unlock != cache.Store || t.Free > 0 {
		return false
	}
	until, kept := l.lines.Keep(t, i, work)
	if kept {
		w.holder = nil
		l.engaged--
		l.Held += until - w.since
	}
	return kept
}
