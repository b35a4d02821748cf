package lock

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/kernel"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// The constants of s_lock.c.
const (
	minSpins  = 10
	maxSpins  = 1000
	maxSleeps = 1000
)

var maxSleep = basis.Sourced(sim.Second, "a spinner's longest sleep", "s_lock.c")

// spinner is SpinDelayStatus, and the process's spins_per_delay.
type spinner struct {
	spinningOn *Spinlocks
	spinIndex  int
	limit      int
	spins      int
	sleeps     int
	delay      sim.Time
	poller
}

// keepSpinning is perform_spin_delay, after a failed attempt at lock i.
func (l *Spinlocks) keepSpinning(p *proc, i int, w *spinWord, tests bool) {
	t := p.task
	if w.holder == t {
		sim.Fail("%s asked for %s %d, which it holds", t.Name, l.Name, i)
	}
	if p.spinningOn == nil {
		p.spinningOn, p.spinIndex, p.spins, p.sleeps, p.delay = l, i, 0, 0, 0
		l.Blocks++
		l.engaged++
		t.SetActivity(l.spin)
	}
	p.spins++
	// Spins that a what-if has made free would all be used up at once, so such a spinner polls.
	polls := (tests || t.Free > 0) && !t.Evicted()
	p.sawFree = false
	switch {
	case p.spins >= p.limit:
		t.Again(0)
		t.Next(0, l.sleep, i, 0)
	case polls:
		l.startPolling(p, i, w)
	default:
		t.Again(l.system.spinWork)
	}
}

// backOff sleeps, each time a little longer.
func (l *Spinlocks) backOff(t *cpu.Task, i, _ int) {
	p, spec := l.system.procOf(t), l.system.spec
	if p.sleeps++; p.sleeps > maxSleeps {
		sim.Fail("stuck spinlock: %s has slept %d times on %s %d", t.Name, maxSleeps, l.Name, i)
	}
	if p.delay == 0 || p.delay > maxSleep {
		p.delay = spec.SpinSleep
	}
	l.SpinSleeps++
	t.BlockUntil(kernel.SleepEnd(t.Machine.Spec, t.Machine.Now(), p.delay), l.spin)
	p.spins = 0
	p.delay += (p.delay / spec.SpinSleepUnit).Times(l.system.random.Float()) * spec.SpinSleepUnit
}

// finishSpinning is finish_spin_delay.
func (l *Spinlocks) finishSpinning(p *proc) {
	p.spinningOn, p.sawFree = nil, false
	l.engaged--
	p.task.SetActivity(cpu.Computing)
	if adaptive := l.system.spec.SpinsPerDelay == 0; adaptive && p.sleeps == 0 {
		p.limit = min(p.limit+100, maxSpins)
	} else if adaptive {
		p.limit = max(p.limit-1, minSpins)
	}
}
