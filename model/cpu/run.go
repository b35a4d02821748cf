package cpu

import "github.com/bufsim/bufsim/sim"

// The event loop runs the steps that a task has queued, and resumes its program when none is left.

// Fire is for the event loop: t's work is done, its alarm has gone off, or its sleep is over.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Fire() {
	switch t.state {
	case working:
		t.state = acting
		t.current.action(t, int(t.current.index), t.current.arg)
		t.advance()
	case polling:
		t.alarm(t, int(t.current.index), t.current.arg)
	default:
		t.Wake()
	}
}

// advance runs steps until one takes time or t leaves its CPU.
func (t *Task) advance() {
	for t.state == acting {
		if !t.takeStep() {
			t.queue, t.head = t.queue[:0], 0
			if t.Machine.Now()-t.core.lastUsed > clockPeriod {
				t.Machine.repace(t.core) // a task that never sleeps must follow the clock too
			}
			if t.refill != nil {
				t.refill()
			} else if !t.program.Resume() {
				t.Machine.leaveCPU(t, ended)
			}
			continue
		}
		immediate := t.current.work == atOnce
		if t.Free > 0 || immediate {
			t.current.work = 0
		}
		switch {
		case t.evicted:
			t.Machine.preempt(t)
		case t.current.work+t.stall > 0 && !immediate:
			if t.owed > 0 {
				t.payForMisses()
			}
			t.startWork()
		default:
			t.current.action(t, int(t.current.index), t.current.arg)
		}
	}
}

// takeStep makes t's next step the current one, if it has any.
func (t *Task) takeStep() bool {
	var s *step
	if n := len(t.urgent); n > 0 {
		s, t.urgent = &t.urgent[n-1], t.urgent[:n-1]
	} else if t.head < len(t.queue) {
		s = &t.queue[t.head]
		t.head++
		if s.delay.time > 0 {
			t.Stall(sim.Time(s.delay.time), s.delay.on)
		}
	} else {
		return false
	}
	t.current.set(s.work, s.action, s.index, s.arg, s.site)
	t.older = len(t.urgent)
	return true
}

// startWork sets t's timer for the end of its stall and its current step's work.
func (t *Task) startWork() {
	t.state, t.pace = working, t.core.pace
	t.stallEnd, t.stall, t.booked = t.Machine.Now()+t.stall, 0, 0
	t.due = t.stallEnd + t.pace.timeFor(t.current.work)
	t.Machine.Set(t.timer, t.due)
}

// interrupt notes what is left of a working task's stall and work.
func (t *Task) interrupt() {
	if now := t.Machine.Now(); now < t.stallEnd {
		t.stall += t.stallEnd - now
	} else {
		t.current.work = t.pace.workIn(t.due - now)
	}
}

// Poll, called by an action, keeps t on its CPU doing nothing until someone
// calls Repeat. Pre-emption waits for that, as it does for an instruction. Any stall passes meanwhile.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Poll() { t.state, t.stallEnd, t.stall = polling, t.Machine.Now()+t.stall, 0 }

// SetAlarm calls alarm at a time, with the arguments of polling task t's current step.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) SetAlarm(at sim.Time, alarm Action) {
	t.alarm = alarm
	t.Machine.Set(t.timer, at)
}

// OnEviction names the alarm that goes off if polling task t is to be pre-empted, or nil for none.
// A wait that is a loop needs one. Otherwise t would lose its CPU just when it has what it waited for.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) OnEviction(alarm Action) { t.onEviction = alarm }

// Evicted reports whether t will be pre-empted before its next step.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Evicted() bool { return t.evicted }

// Repeat runs the action of t's current step, and goes on from there. It ends a Poll.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Repeat() {
	if t.state == polling {
		t.stall += max(t.stallEnd-t.Machine.Now(), 0)
	}
	t.state = acting
	t.current.action(t, int(t.current.index), t.current.arg)
	t.advance()
}
