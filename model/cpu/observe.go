package cpu

import "github.com/bufsim/bufsim/sim"

// Tracer is told of what a task's program queues, while the program's stack
// still shows where that is. It must change nothing.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Tracer interface {
	Work(work sim.Time)
	Delay(on Activity)
	// Step returns a number, above 0 and below 1<<30, for the step that ends the work and delays so far.
	Step() int32
}

// followUp marks, in a step's site, a step that the traced one's action has led to.
const followUp = 1

// Trace gives t a tracer, or with nil takes it away.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Trace(tracer Tracer) { t.tracer = tracer }

// Stage is how far a task has come in a step that its program queued.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Stage uint8

// The stages of a step, in order.
//
// Deprecated: It is for bufsim's own use, and will keep working.
const (
	Stalling Stage = iota // for the step before, or for a Delay
	Working
	Acting // with any waiting and further steps that the action brings
)

// Position returns the tracer's number of the step that t is at, or 0 if it was not traced.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Position() (step int32, stage Stage) {
	step = t.current.site >> 1
	switch {
	case t.current.site&followUp != 0 || t.state == asleep || t.state == polling:
		return step, Acting
	case t.state == working && t.Machine.Now() < t.stallEnd:
		return step, Stalling
	}
	return step, Working
}

// waitNote says whom a task waits for, where no spinlock or LWLock does.
type waitNote struct {
	notedWait Activity
	waitsFor  *Task
}

// NoteWait tells observers that, while t is in a wait event, it waits for another task.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) NoteWait(on Activity, other *Task) { t.notedWait, t.waitsFor = on, other }

// WaitsFor returns the task that NoteWait gave for t's present wait, or nil.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) WaitsFor() *Task {
	if t.activity != t.notedWait {
		return nil
	}
	return t.waitsFor
}
