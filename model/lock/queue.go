package lock

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// An LWLock's queue is a list through the PGPROCs of its waiters.

// waiter is the LWLock fields of PGPROC.
type waiter struct {
	queuedOn   *LWLocks
	queueIndex int
	wants      request
	inQueue    bool
	next       *proc
	toWake     *proc     // a list, taken off a queue by this process
	acquired   bool      // the outcome of the last request
	linkedAt   cpu.Place // where its cache line was last written
	copiedTo   uint64    // a bit for each last-level cache that has read it since
}

// join puts t in the queue, which changes its own PGPROC and its neighbour's.
func (l *LWLocks) join(t *cpu.Task, i int, w *lwWord, r request, atHead bool) {
	p := l.system.procOf(t)
	p.queuedOn, p.queueIndex, p.wants, p.inQueue, p.next = l, i, r, true, nil
	l.visit(t, p)
	switch {
	case w.first == nil:
		w.first, w.last = p, p
	case atHead:
		l.visit(t, w.first)
		p.next, w.first = w.first, p
	default:
		l.visit(t, w.last)
		w.last.next, w.last = p, p
	}
}

// visit fetches a PGPROC's line from whoever wrote it last, to change it. Another process's is seldom in the TLB.
func (l *LWLocks) visit(t *cpu.Task, p *proc) {
	time := l.system.Memory.Transfer(p.linkedAt, t.Place)
	if p.task != t {
		time += t.PageWalk(t.Machine.Spec.TLBMiss)
	}
	p.linkedAt, p.copiedTo = t.Place, 0
	l.awaitLine(t, time)
}

// passOver only reads a PGPROC's link, so the next reader under the same cache finds a copy there.
// A search soon has the page tables in its own cache.
func (l *LWLocks) passOver(t *cpu.Task, p *proc) {
	time := t.Machine.Spec.L3Latency
	if own := uint64(1) << (t.Place.L3 & 63); p.copiedTo&own == 0 {
		time, p.copiedTo = l.system.Memory.Transfer(p.linkedAt, t.Place), p.copiedTo|own
	}
	l.awaitLine(t, time+t.Machine.Spec.TLBMiss)
}

func (l *LWLocks) awaitLine(t *cpu.Task, time sim.Time) {
	if !l.Free && t.Machine.Spec.Has(settings.WaitQueueLines) {
		l.guards.Fetch(t, time, cpu.Computing)
	}
}

// unlink takes p, which follows before or else is first, out of the queue.
func (w *lwWord) unlink(before, p *proc) {
	if before == nil {
		w.first = p.next
	} else {
		before.next = p.next
	}
	if w.last == p {
		w.last = before
	}
	p.inQueue, p.next = false, nil
}

// chooseWaiters moves those that a release wakes to t's list: any that only
// wait until the lock is free, then one writer or else readers. pastWriters
// takes every reader in the queue, not just the run at its head.
func (l *LWLocks) chooseWaiters(t *cpu.Task, w *lwWord, pastWriters bool) {
	tail := &l.system.procOf(t).toWake
	var before *proc
	readers := false
	for p := w.first; p != nil; {
		l.visit(t, p)
		next, writer := p.next, p.wants&untilFree == 0 && p.wants.mode() == Exclusive
		if writer && readers {
			if !pastWriters {
				break
			}
			before, p = p, next
			continue
		}
		w.unlink(before, p)
		*tail, tail = p, &p.next
		if p.wants&untilFree == 0 {
			w.wakeBlocked, readers = true, true
		}
		if writer {
			break
		}
		p = next
	}
}

// thenWakeChosen posts the semaphores of those on t's list.
func (l *LWLocks) thenWakeChosen(t *cpu.Task) {
	if l.system.procOf(t).toWake != nil {
		t.Then(l.wakeCall(), l.post, 0, 0)
	}
}

func (l *LWLocks) wakeCall() sim.Time {
	if l.Free {
		return 0
	}
	return l.system.Machine.Spec.WakeCall
}

// postNext wakes the first process on t's list.
func (l *LWLocks) postNext(t *cpu.Task, _, _ int) {
	waker := l.system.procOf(t)
	p := waker.toWake
	waker.toWake, p.next, p.queuedOn = p.next, nil, nil
	l.system.wake(t, p.task)
	if waker.toWake != nil {
		t.Again(l.wakeCall())
	}
}
