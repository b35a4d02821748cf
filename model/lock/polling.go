package lock

import (
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// A spinner that tests before it tries polls the lock's line, and counts its spins afterwards.
// The line holds up all pollers of a lock alike, so only the one that is nearest to its limit needs an alarm.

type poller struct {
	alerted bool     // the lock was released, and this poller is the first to look
	looksAt sim.Time // the moment whose value it gets
	sawFree bool

	pollingSince  sim.Time
	fetchedBefore sim.Time
	changesBefore uint32
}

func (l *Spinlocks) spinTime(t *cpu.Task) sim.Time { return max(t.TimeFor(l.system.spinWork), 1) }

func (l *Spinlocks) startPolling(p *proc, i int, w *spinWord) {
	t := p.task
	l.lines.StartPolling(t, i, l.spinTime(t))
	p.pollingSince = t.Machine.Now()
	p.fetchedBefore, p.changesBefore = l.lines.Polled(i)
	t.Poll()
	l.addPoller(p, i, w)
}

// spinsOf returns a poller's spins so far. One that must fetch the line takes far longer than one that finds it in cache.
func (l *Spinlocks) spinsOf(p *proc, i int) int {
	fetched, changes := l.lines.Polled(i)
	cached := p.task.Machine.Now() - p.pollingSince - (fetched - p.fetchedBefore)
	return p.spins + int(max(cached, 0)/l.spinTime(p.task)) + int(changes-p.changesBefore)
}

// timeLeft returns the soonest that p can use up its spins.
func (l *Spinlocks) timeLeft(p *proc, i int) sim.Time {
	return l.spinTime(p.task) * sim.Time(max(p.limit-l.spinsOf(p, i), 0))
}

func (l *Spinlocks) addPoller(p *proc, i int, w *spinWord) {
	p.alerted, w.pollers = false, append(w.pollers, p.task)
	p.task.OnEviction(l.lookAgain)
	if w.nextToSleep == nil || l.timeLeft(p, i) < l.timeLeft(w.nextToSleep, i) {
		l.watch(p, i, w)
	}
}

func (l *Spinlocks) removePoller(n, i int, w *spinWord) {
	gone, last := w.pollers[n], len(w.pollers)-1
	w.pollers[n], w.pollers = w.pollers[last], w.pollers[:last]
	gone.OnEviction(nil)
	if gone != w.nextToSleep.task {
		return
	}
	w.nextToSleep = nil
	var next *proc
	var least sim.Time
	for _, t := range w.pollers {
		p := l.system.procOf(t)
		if left := l.timeLeft(p, i); next == nil || left < least {
			next, least = p, left
		}
	}
	if next != nil {
		l.watch(next, i, w)
	}
}

var longestOverrun = basis.Estimated(10*sim.Microsecond, "how long a poller may spin past its limit, which spares a busy lock many alarms")

// watch gives p the lock's alarm.
func (l *Spinlocks) watch(p *proc, i int, w *spinWord) {
	t, now := p.task, p.task.Machine.Now()
	wait := l.timeLeft(p, i)
	if w.nextToSleep == p {
		wait = max(wait, min((now-p.pollingSince)/8, longestOverrun))
	}
	w.nextToSleep = p
	if !t.Evicted() { // or its alarm is about to go off
		t.SetAlarm(now+wait, l.lookAgain)
	}
}

// alert lets the first poller to see lock i free try for it. The others would
// find it taken again; their traffic is charged to the line.
func (l *Spinlocks) alert(t *cpu.Task, i int, w *spinWord) {
	n := l.lines.Nearest(t, w.pollers)
	first := w.pollers[n]
	l.removePoller(n, i, w)
	leaves, seen := l.lines.SeenAt(t, first, i)
	p := l.system.procOf(first)
	p.alerted, p.looksAt = true, leaves
	first.SetAlarm(seen, l.lookAgain)
}

// stopPolling runs when a poller has seen the lock free, may have used up its spins, or must leave its CPU.
func (l *Spinlocks) stopPolling(t *cpu.Task, _, _ int) {
	p := l.system.procOf(t)
	i := p.spinIndex
	w, spins := l.words.get(i), l.spinsOf(p, i)
	goesOn := spins < p.limit && !t.Evicted()
	switch {
	case p.alerted && w.holder != nil && w.since < p.looksAt:
		// The lock was taken again before its line left, so the poller never saw it free.
		p.alerted = false
		if goesOn {
			l.addPoller(p, i, w)
			return
		}
	case p.alerted:
	case goesOn:
		if w.nextToSleep == p {
			l.watch(p, i, w)
		}
		return
	default:
		l.removePoller(slices.Index(w.pollers, t), i, w)
	}
	p.spins, p.sawFree = spins, p.alerted
	l.lines.StopPolling(t, i)
	t.Repeat()
}
