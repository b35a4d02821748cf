package cpu

import (
	"slices"

	"github.com/bufsim/bufsim/sim"
)

// Activity is a way to spend time, such as a wait event.
type Activity int16

// The activities that every machine has.
const (
	Computing Activity = iota
	RunQueue
)

// Ledger adds up the time that the counted tasks spend on each activity.
type Ledger struct {
	names []string
	spent []sim.Time
	// Waived is a kind of stall that takes no time, in a what-if experiment.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Waived Activity
}

func newLedger() Ledger {
	return Ledger{names: []string{"CPU", "RunQueue"}, spent: make([]sim.Time, 2), Waived: -1}
}

// Activity returns the activity of a name, such as "LWLock:BufferMapping".
func (l *Ledger) Activity(name string) Activity {
	i := slices.Index(l.names, name)
	if i < 0 {
		i = len(l.names)
		l.names, l.spent = append(l.names, name), append(l.spent, 0)
	}
	return Activity(i)
}

// ActivityName returns the name of an activity.
func (l *Ledger) ActivityName(a Activity) string { return l.names[a] }

// TakeTimes returns the time spent on each activity since the last call.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Machine) TakeTimes() map[string]sim.Time {
	for _, t := range m.tasks {
		t.SetActivity(t.activity)
	}
	times := map[string]sim.Time{}
	for i, spent := range m.spent {
		if spent != 0 {
			times[m.names[i]] = spent
		}
	}
	clear(m.spent)
	return times
}

// SetActivity says what t's time goes on from now.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) SetActivity(a Activity) {
	now := t.Machine.Now()
	if t.Counted {
		t.Machine.spent[t.activity] += now - t.since
	}
	if t.booked > 0 { // the stall will pass under the new activity
		t.book(-t.booked)
	}
	t.activity, t.since = a, now
}

// Activity returns what t's time is going on.
func (t *Task) Activity() Activity {
	if t.state == working && t.activity == Computing && t.Machine.Now() < t.stallEnd {
		return t.stalledOn
	}
	return t.activity
}

// Stalled returns the stall that t must still wait out before its next step.
func (t *Task) Stalled() sim.Time { return t.stall }

// Stall delays t's next step by a time that does not depend on its core's speed.
func (t *Task) Stall(time sim.Time, on Activity) {
	if t.Untimed || t.Free > 0 || on == t.Machine.Waived {
		return
	}
	if on != Computing || t.stall == 0 {
		t.stalledOn = on
	}
	t.stall += time
	if on != Computing && t.Counted && t.activity == Computing {
		t.book(time)
	}
}

// StallFor is a Stall on something, and then one that counts as computing.
func (t *Task) StallFor(wait sim.Time, on Activity, computing sim.Time) {
	if t.Stall(wait, on); t.Free == 0 {
		t.stall += computing
	}
}

// book moves time that is about to pass as Computing to what t is stalled on.
func (t *Task) book(time sim.Time) {
	t.booked += time
	t.Machine.spent[t.stalledOn] += time
	t.Machine.spent[Computing] -= time
}
