package cpu

import (
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/sim"
)

// Stale calls read, which may look at shared state although t has steps queued, and so sees it as it
// was a moment ago. It is for a read that the real code makes without a lock, or of a value that cannot change.
func (t *Task) Stale(read func()) {
	if t.Checked == nil {
		read()
	} else {
		t.Checked.Stale(read)
	}
}

// checking returns t's program, made to fail if it touches shared state while it is ahead.
func (t *Task) checking(program func()) func() {
	t.Checked = t.Machine.Checker.NewProgram(t.Name, t.lead)
	t.Trace(leadTracer{t})
	return func() { t.Checked.Run(program) }
}

func (t *Task) lead() syncheck.Lead {
	switch {
	case len(t.queue) > 0:
		return syncheck.BySteps
	case t.pending > 0 || t.delay.time > 0:
		return syncheck.ByPrivateWork
	}
	return syncheck.Synced
}

// leadTracer hears of all that a program queues. Riding on the tracer keeps the check out of an ordinary run's steps.
type leadTracer struct{ task *Task }

func (l leadTracer) Work(sim.Time)  { l.Step() }
func (l leadTracer) Delay(Activity) { l.Step() }

func (l leadTracer) Step() int32 {
	if !l.task.Untimed {
		l.task.Checked.Queued()
	}
	return 0
}
