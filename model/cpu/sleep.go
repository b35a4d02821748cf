package cpu

import "github.com/bufsim/bufsim/sim"

// Block, called by an action, takes t off its CPU until someone calls Wake.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Block(on Activity) {
	t.resumes = t.activity
	t.SetActivity(on)
	t.Machine.leaveCPU(t, asleep)
}

// BlockUntil is Block that ends by itself at a time, unless Wake comes first.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) BlockUntil(at sim.Time, on Activity) {
	t.Block(on)
	t.Machine.Set(t.timer, max(at, t.Machine.Now()))
	t.hasDeadline = true
}

// Sleep queues a sleep.
func (t *Task) Sleep(length sim.Time, on Activity) {
	if !t.Untimed {
		t.Do(sleep, int(on), int(length))
	}
}

func sleep(t *Task, on, length int) { t.BlockUntil(t.Machine.Now()+sim.Time(length), Activity(on)) }

// Preemptible reports whether a task that woke now might take t's CPU.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Preemptible() bool { return t.core.domain.idle == 0 }

// Asleep reports whether t is blocked.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Asleep() bool { return t.state == asleep }

// Await queues a wait on t's own semaphore, which is how a process sleeps
// until another has something for it.
func (t *Task) Await(on Activity) {
	if !t.Untimed {
		t.Do(await, int(on), 0)
	}
}

// AwaitNext is Await for an action: the wait goes before t's other steps.
// It saves a timer by letting any stall pass during the sleep.
func (t *Task) AwaitNext(on Activity) { t.Next(atOnce, await, int(on), 0) }

// ThenAwait is AwaitNext in the order of Then.
func (t *Task) ThenAwait(on Activity) { t.Then(atOnce, await, int(on), 0) }

func await(t *Task, on, _ int) {
	if t.signals > 0 {
		t.signals--
		return
	}
	t.awaiting = true
	t.Block(Activity(on))
	t.stall = 0
}

// Notify ends one Await of t, now or to come, at no cost to anyone.
func (t *Task) Notify() {
	if !t.awaiting {
		t.signals++
		return
	}
	t.awaiting = false
	t.Wake()
}
