package cpu

import "github.com/bufsim/bufsim/sim"

// Tracer is told of what a task's program queues, while the program's stack
// still shows where that is. It must change nothing.
type Tracer interface {
	Work(work sim.Time)
	Delay(on Activity)
	// Step returns a number, above 0 and below 1<<30, for the step that ends the work and delays so far.
	Step() int32
}

// followUp marks, in a step's site, a step that the traced one's action has led to.
const followUp = 1

// Trace gives t a tracer, or with nil takes it away.
func (t *Task) Trace(tracer Tracer) { t.tracer = tracer }

// Stage is how far a task has come in a step that its program queued.
type Stage uint8

// The stages of a step, in order.
const (
	Stalling Stage = iota // for the step before, or for a Delay
	Working
	Acting // with any waiting and further steps that the action brings
)

// Position returns the tracer's number of the step that t is at, or 0 if it was not traced.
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
func (t *Task) NoteWait(on Activity, other *Task) { t.notedWait, t.waitsFor = on, other }

// WaitsFor returns the task that NoteWait gave for t's present wait, or nil.
func (t *Task) WaitsFor() *Task {
	if t.activity != t.notedWait {
		return nil
	}
	return t.waitsFor
}
