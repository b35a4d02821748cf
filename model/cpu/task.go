package cpu

import (
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/sim"
)

type state uint8

const (
	asleep   state = iota
	runnable       // in a run queue
	acting         // on a CPU, at this instant
	working        // on a CPU, until its timer ends the current step's work
	polling        // on a CPU, in a wait that cannot be pre-empted
	ended
)

// Task is a process or thread.
type Task struct {
	// What every step needs comes first, so that it lies on few of the host's cache lines.
	Machine *Machine
	state   state
	// Untimed makes steps free and immediate, for warming up and replaying.
	Untimed bool
	// Counted tasks' time goes into the machine's ledger.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Counted bool
	// Repeating is set while an action waits for a cache line, to tell its next run from its first.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Repeating bool
	evicted   bool // it must give way as soon as it can
	// Free counts the reasons why t's work takes no time, in a what-if experiment.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Free int16
	// Place is where t runs, or last ran.
	Place               Place
	timer               sim.Timer
	activity, stalledOn Activity
	ID                  int

	stall    sim.Time
	booked   sim.Time // of stall, already moved to stalledOn in the ledger
	stallEnd sim.Time
	due      sim.Time
	pace     pace
	core     *core

	current    step
	urgent     []step // a stack, pushed by actions, that goes before queue
	queue      []step // pushed by the program
	head       int
	older      int // how many of urgent were there before the current step
	alarm      Action
	onEviction Action
	since      sim.Time // when its activity began

	pending sim.Time // work for the next step that the program queues
	delay   delay    // likewise
	tracer  Tracer
	// Checked is nil unless the machine has a Checker.
	Checked *syncheck.Program
	program *sim.Process
	refill  func()
	thread  *thread

	Name string
	scheduling
	waitNote
}

// NewTask returns a task with no program. It is untimed until it is started.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Machine) NewTask(name string) *Task {
	t := &Task{Machine: m, ID: len(m.tasks), Name: name, Untimed: true, state: ended}
	t.timer = m.NewTimer(t)
	t.runOn(&m.cores[0].threads[0])
	m.tasks = append(m.tasks, t)
	return t
}

// Start runs program on t, after a delay. The task ends when program returns.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Start(delay sim.Time, program func()) {
	body := func() {
		program()
		t.Sync()
	}
	if t.Machine.Checker != nil {
		body = t.checking(body)
	}
	t.program = sim.NewProcess(body)
	t.StartSteps(delay, nil)
}

// StartSteps starts a task that needs no coroutine: refill is called whenever
// t has run out of steps, and must queue more or block. It must not Sync.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) StartSteps(delay sim.Time, refill func()) {
	t.refill, t.Untimed, t.state = refill, false, asleep
	t.activity, t.since = RunQueue, t.Machine.Now()
	if !t.placed {
		t.Machine.place(t, nil)
	}
	t.Machine.Set(t.timer, t.Machine.Now()+delay)
}
