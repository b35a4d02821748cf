package cpu

import (
	"math"

	"github.com/bufsim/bufsim/sim"
)

// A program runs ahead of simulated time. It queues steps, and pauses when it needs their outcome.

// maxQueued bounds how far a program may queue steps ahead of simulated time.
const maxQueued = 64

// Compute queues private work, given as the time that a core of speed 1 takes.
func (t *Task) Compute(work sim.Time) {
	if !t.Untimed {
		t.pending += work
	}
	if t.tracer != nil {
		t.tracer.Work(work)
	}
}

// Delay queues a Stall, such as a few cache misses.
func (t *Task) Delay(time sim.Time, on Activity) {
	if !t.Untimed {
		if time += sim.Time(t.delay.time); time > longestDelay {
			time = t.queueLongDelay(time, on)
		}
		t.delay = delay{int32(time), on}
	}
	if t.tracer != nil {
		t.tracer.Delay(on)
	}
}

// longestDelay is what one step has room for.
const longestDelay = math.MaxInt32

// queueLongDelay queues steps for as much of a delay as does not fit into one, and returns the rest.
func (t *Task) queueLongDelay(time sim.Time, on Activity) sim.Time {
	for ; time > longestDelay; time -= longestDelay {
		t.delay = delay{longestDelay, on}
		t.Do(nothing, 0, 0)
	}
	return time
}

// Do queues a step. The program goes on at once, ahead of simulated time, and
// must Sync before it reads or changes anything that another task could.
func (t *Task) Do(action Action, index, arg int) {
	if t.Untimed {
		action(t, index, arg)
		return
	}
	s := grow(&t.queue)
	s.set(t.pending, action, int32(index), arg, 0)
	s.delay, t.pending, t.delay = t.delay, 0, delay{}
	if t.tracer != nil {
		s.site = t.tracer.Step() << 1
	}
	if len(t.queue) >= maxQueued && t.program != nil {
		t.pause()
	}
}

// DoAtOnce is Do for an action that waits for no cache line. It runs at the instant of the
// action before it, which saves a timer. Any work queued since is left for the next step.
func (t *Task) DoAtOnce(action Action, index, arg int) {
	if t.Untimed {
		action(t, index, arg)
		return
	}
	s := grow(&t.queue)
	s.set(atOnce, action, int32(index), arg, 0)
	if s.delay = (delay{}); t.tracer != nil && t.pending == 0 {
		s.site = t.tracer.Step() << 1
	}
}

// FoldWork offers the work that t's program has queued, if that is all that it
// has queued, to fold, which reports whether it has charged for it.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) FoldWork(fold func(work sim.Time) bool) bool {
	if len(t.queue) > 0 || t.delay.time > 0 || !fold(t.pending) {
		return false
	}
	if t.pending = 0; t.Checked != nil {
		t.Checked.Moved()
	}
	return true
}

// Sync pauses the program until its queued steps have run. It goes on at the
// instant of the last action, and sees the state that this action left.
func (t *Task) Sync() {
	if !t.Untimed { // apart from the rest, so that Go inlines it
		t.catchUp()
	}
}

func (t *Task) catchUp() {
	if t.pending > 0 || t.delay.time > 0 {
		t.Do(nothing, 0, 0)
	}
	if len(t.queue) > 0 && t.Checked == nil {
		t.program.Pause() // as pause does, but each frame that a coroutine returns through is a mispredicted jump
	} else {
		t.SyncActions()
	}
}

// SyncActions is Sync that leaves any private work since the last action for
// the next step. That saves a step where it does not matter which comes first,
// as when the program looks at something that it has locked.
func (t *Task) SyncActions() {
	if !t.Untimed && len(t.queue) > 0 {
		t.pause()
	}
}

func (t *Task) pause() {
	if t.Checked == nil {
		t.program.Pause()
	} else {
		t.Checked.Pause(t.program.Pause)
	}
}

// Whereabouts returns where t runs once its queued steps have run. Until then the scheduler may move it.
func (t *Task) Whereabouts() Place {
	t.Sync()
	return t.Place
}

// Settle is Sync that also waits out the last action's stall, so that the clock
// shows when t is really done.
func (t *Task) Settle() {
	if !t.Untimed {
		t.Do(nothing, 0, 0)
		t.SyncActions()
	}
}
