package cpu

import "github.com/bufsim/bufsim/sim"

// Action is the effect of a step. It runs in the event loop, at the step's
// simulated time, so it may read and change shared state; it must not Sync.
// Keep an Action in a field: making a method value for each step would allocate.
type Action func(t *Task, index, arg int)

// step is a delay, then some private work, then an action.
type step struct {
	work   sim.Time // before the action, as a core of speed 1 would take
	action Action
	arg    int
	index  int32
	site   int32 // the tracer's number for it, above the followUp bit
	delay  delay
}

// atOnce, as a step's work, says that it does not even wait for the last action's stall.
const atOnce sim.Time = -1

// delay is a queued Stall.
type delay struct {
	time int32
	on   Activity
}

func nothing(*Task, int, int) {}

// set fills in a step field by field. Building one and copying it whole is
// several times slower, as a wide load must wait for the narrow stores before it.
func (s *step) set(work sim.Time, action Action, index int32, arg int, site int32) {
	s.work, s.action, s.index, s.arg, s.site = work, action, index, arg, site
}

// grow adds a step, still to be set, to a list.
func grow(steps *[]step) *step {
	n := len(*steps)
	if n == cap(*steps) {
		*steps = append(*steps, step{})
	}
	*steps = (*steps)[:n+1]
	return &(*steps)[n]
}

// Next, called by an action, puts a step before all that t has queued.
// Of several, the last one pushed runs first.
func (t *Task) Next(work sim.Time, action Action, index, arg int) {
	if t.Untimed {
		action(t, index, arg)
		return
	}
	grow(&t.urgent).set(work, action, int32(index), arg, t.current.site|followUp)
}

// Then, called by an action, adds a step after those that this action has added so far, and
// before all that t had queued. So the steps run in the order in which they are written.
func (t *Task) Then(work sim.Time, action Action, index, arg int) {
	if t.Next(work, action, index, arg); !t.Untimed {
		added := t.urgent[t.older:]
		for i := len(added) - 1; i > 0; i-- {
			added[i], added[i-1] = added[i-1], added[i]
		}
	}
}

// Again, called by an action, makes the same step run once more, after some work.
func (t *Task) Again(work sim.Time) {
	s := &t.current
	s.site |= followUp
	grow(&t.urgent).set(work, s.action, s.index, s.arg, s.site)
}
