package cpu

import "github.com/bufsim/bufsim/sim"

// Action is the effect of a step. It runs in the event loop, at the step's
// simulated time, so it may read and change shared state; it must not Sync.
// Keep an Action in a field: making a method value for each step would allocate.
type Action func(t *Task, index, arg int)

type step struct {
	work   sim.Time // before the action, as a core of speed 1 would take
	action Action
	arg    int
	index  int32
	site   int32
	delay  delay
}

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

// delay is a queued Stall.
type delay struct {
	time int32
	on   Activity
}

type state uint8

const (
	asleep   state = iota
	runnable       // in a run queue
	acting         // on a CPU, at this instant
	working        // on a CPU, until its timer ends the current step's work
	polling        // on a CPU, in a wait that cannot be pre-empted
	ended
)

// maxQueued bounds how far a program may queue steps ahead of simulated time.
const maxQueued = 64

// Task is a process or thread.
type Task struct {
	// What every step needs comes first, so that it lies on few of the host's cache lines.
	Machine *Machine
	state   state
	// Untimed makes steps free and immediate, for warming up and replaying.
	Untimed bool
	// Counted tasks' time goes into the machine's ledger.
	Counted bool
	// Repeating is set while an action waits for a cache line, to tell its next run from its first.
	Repeating bool
	evicted   bool // it must give way as soon as it can
	// Free counts the reasons why t's work takes no time, in a what-if experiment.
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

	current step
	urgent  []step // a stack, pushed by actions, that goes before queue
	queue   []step // pushed by the program
	head    int
	alarm   Action
	since   sim.Time // when its activity began

	pending sim.Time // work for the next step that the program queues
	delay   delay    // likewise
	tracer  Tracer
	program *sim.Process
	refill  func()
	thread  *thread

	Name string
	scheduling
	waitNote
}

// NewTask returns a task with no program. It is untimed until it is started.
func (m *Machine) NewTask(name string) *Task {
	t := &Task{Machine: m, ID: len(m.tasks), Name: name, Untimed: true, state: ended}
	t.timer = m.NewTimer(t)
	t.runOn(&m.cores[0].threads[0])
	m.tasks = append(m.tasks, t)
	return t
}

// Start runs program on t, after a delay. The task ends when program returns.
func (t *Task) Start(delay sim.Time, program func()) {
	t.program = sim.NewProcess(func() {
		program()
		t.Sync()
	})
	t.StartSteps(delay, nil)
}

// StartSteps starts a task that needs no coroutine: refill is called whenever
// t has run out of steps, and must queue more or block. It must not Sync.
func (t *Task) StartSteps(delay sim.Time, refill func()) {
	t.refill, t.Untimed, t.state = refill, false, asleep
	t.activity, t.since = RunQueue, t.Machine.Now()
	if !t.placed {
		t.Machine.place(t, nil)
	}
	t.Machine.Set(t.timer, t.Machine.Now()+delay)
}

// Compute queues private work, given as the time that a core of speed 1 takes.
func (t *Task) Compute(work sim.Time) {
	if !t.Untimed {
		t.pending += work
	}
	if t.tracer != nil {
		t.tracer.Work(work)
	}
}

// Delay queues a Stall of less than a tenth of a second, such as a few cache misses.
func (t *Task) Delay(time sim.Time, on Activity) {
	if !t.Untimed {
		t.delay = delay{t.delay.time + int32(time), on}
	}
	if t.tracer != nil {
		t.tracer.Delay(on)
	}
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
		t.program.Pause()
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

// atOnce, as a step's work, says that it does not even wait for the last action's stall.
const atOnce sim.Time = -1

// FoldWork offers the work that t's program has queued, if that is all that it
// has queued, to fold, which reports whether it has charged for it.
func (t *Task) FoldWork(fold func(work sim.Time) bool) bool {
	if len(t.queue) > 0 || t.delay.time > 0 || !fold(t.pending) {
		return false
	}
	t.pending = 0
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
	if len(t.queue) > 0 {
		t.program.Pause()
	}
}

// SyncActions is Sync that leaves any private work since the last action for
// the next step. That saves a step where it does not matter which comes first,
// as when the program looks at something that it has locked.
func (t *Task) SyncActions() {
	if !t.Untimed && len(t.queue) > 0 {
		t.program.Pause()
	}
}

// Settle is Sync that also waits out the last action's stall, so that the clock
// shows when t is really done.
func (t *Task) Settle() {
	if !t.Untimed {
		t.Do(nothing, 0, 0)
		t.SyncActions()
	}
}

func nothing(*Task, int, int) {}

// Next, called by an action, puts a step before all that t has queued.
// Of several, the last one pushed runs first.
func (t *Task) Next(work sim.Time, action Action, index, arg int) {
	if t.Untimed {
		action(t, index, arg)
		return
	}
	grow(&t.urgent).set(work, action, int32(index), arg, t.current.site|followUp)
}

// Again, called by an action, makes the same step run once more, after some work.
func (t *Task) Again(work sim.Time) {
	s := &t.current
	s.site |= followUp
	grow(&t.urgent).set(work, s.action, s.index, s.arg, s.site)
}

// TimeFor returns how long some work takes at t's present speed.
func (t *Task) TimeFor(work sim.Time) sim.Time { return t.core.pace.timeFor(work) }

// Fire is for the event loop.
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

// Repeat runs the action of t's current step, and goes on from there. It ends a Poll.
func (t *Task) Repeat() {
	if t.state == polling {
		t.stall += max(t.stallEnd-t.Machine.Now(), 0)
	}
	t.state = acting
	t.current.action(t, int(t.current.index), t.current.arg)
	t.advance()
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
// calls Repeat. Such waits last microseconds at most, so pre-emption waits for them.
// Any stall passes meanwhile.
func (t *Task) Poll() { t.state, t.stallEnd, t.stall = polling, t.Machine.Now()+t.stall, 0 }

// SetAlarm calls alarm at a time, with the arguments of polling task t's current step.
func (t *Task) SetAlarm(at sim.Time, alarm Action) {
	t.alarm = alarm
	t.Machine.Set(t.timer, at)
}
