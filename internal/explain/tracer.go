package explain

import (
	"runtime"

	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// A queued step runs long after its program has moved on, so its stack is read
// when it is queued, and looked up when a sample finds the task at that step.

// callers is a Go stack, innermost first.
type callers [32]uintptr

// stack numbers the callers that have been seen. 0 is unknown.
type stack int32

// tracers are those of one repeat.
type tracers struct {
	machine  *cpu.Machine
	byTask   []*tracer // nil once they have stopped
	lastStep int64
}

// tracer remembers where one task queued its recent steps.
type tracer struct {
	task   *cpu.Task
	stacks *stackSamples
	random sim.Random

	recent [128]tracedStep // more than a task can queue
	steps  int32
	next   tracedStep
	work   sim.Time // of next, so far
}

// tracedStep has the stacks that queued each part of a step.
type tracedStep struct {
	delay, work, action stack
	delayedOn           cpu.Activity
}

// trace starts to note stacks, until the machine has done so many steps.
func (s *stackSamples) trace(m *cpu.Machine, lastStep int64) *tracers {
	all := &tracers{machine: m, lastStep: lastStep, byTask: make([]*tracer, len(m.Tasks()))}
	for _, t := range m.Tasks() {
		if t.Counted {
			all.byTask[t.ID] = &tracer{task: t, stacks: s, random: m.Seed.Derive("tracer", t.ID).Stream()}
			t.Trace(all.byTask[t.ID])
		}
	}
	return all
}

func (all *tracers) stopIfDue() {
	if all.byTask != nil && all.machine.Steps() >= all.lastStep {
		all.byTask = nil
		for _, t := range all.machine.Tasks() {
			t.Trace(nil)
		}
	}
}

// Work lets one of the calls whose work a step joins stand for them all, chosen in proportion to its work.
func (t *tracer) Work(work sim.Time) {
	if t.task.Untimed || work <= 0 {
		return
	}
	if t.work += work; sim.Time(t.random.Below(int64(t.work))) < work {
		t.next.work = t.stacks.here()
	}
}

func (t *tracer) Delay(on cpu.Activity) {
	if !t.task.Untimed {
		t.next.delay, t.next.delayedOn = t.stacks.here(), on
	}
}

func (t *tracer) Step() int32 {
	t.steps++
	t.next.action = t.stacks.here()
	*t.step(t.steps), t.next, t.work = t.next, tracedStep{}, 0
	return t.steps
}

func (t *tracer) step(number int32) *tracedStep { return &t.recent[int(number)%len(t.recent)] }

// stackOf returns the stack that queued what a task is doing now, or 0.
func (all *tracers) stackOf(task *cpu.Task) stack {
	number, stage := task.Position()
	if number == 0 || task.ID >= len(all.byTask) {
		return 0
	}
	t := all.byTask[task.ID]
	switch step := t.step(number); {
	case stage == cpu.Stalling && step.delay != 0 && task.Activity() == step.delayedOn:
		return step.delay
	case stage == cpu.Stalling:
		return t.step(number - 1).action
	case stage == cpu.Working && step.work != 0:
		return step.work
	default:
		return step.action
	}
}

// functionsOf is stackOf with names.
func (all *tracers) functionsOf(task *cpu.Task) []string {
	if at := all.stackOf(task); at != 0 {
		return all.byTask[task.ID].stacks.functions[at]
	}
	return nil
}

// here returns the stack of the simulated program that has called a tracer.
func (s *stackSamples) here() stack {
	const ownFrames = 3 // Callers, here and the tracer's method
	var found callers
	runtime.Callers(ownFrames, found[:])
	return s.number(&found)
}
