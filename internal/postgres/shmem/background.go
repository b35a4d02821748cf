package shmem

import (
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Background is an auxiliary process that works in rounds. It keeps its state between rounds
// outside its stack, so that rounds can also be run untimed, while simulated time is skipped.
type Background interface {
	// Name is shown in timelines, and as "Activity:" and the name.
	Name() string
	// Start gives it its process, before any round. The first is due after one period, unless it changes p.Due.
	Start(p *Process)
	// Period is the sleep after a round, unless someone sets the latch.
	Period() sim.Time
	// WarmUpRounds is how many untimed rounds it needs to reach its steady state. With any, a run is measured
	// over whole rounds. With none, throughput must not depend on it much, as a run can be shorter than a period.
	WarmUpRounds() int
	// Round does one round. If that is unfinished, the next follows without a sleep.
	Round(t *cpu.Task) (unfinished bool)
}

// Lasting is a Background whose one round can take minutes. It puts that off whenever its process is Held.
type Lasting interface {
	// Skip does, untimed, what fits in a time that has just been skipped.
	Skip(length sim.Time)
}

// Divisible is a Background whose round is many like pieces, between which it calls EndPiece.
type Divisible interface {
	// DoPiece does the next piece of a round that is under way, and reports false if none was left.
	DoPiece() bool
}

// Process runs a Background on a task of its own.
type Process struct {
	Design Background
	Task   *cpu.Task
	// Due is when, on the server's clock, its next round starts.
	Due sim.Time
	// AfterRound, if set, is called as each timed round ends.
	AfterRound func()
	// Held asks a long round to put its work off, because the simulation waits for all processes to rest.
	Held bool
	// HoldsNothing is for a round to set during a long wait without locks or pins, which is as good as a rest.
	HoldsNothing bool
	// Pieces counts the timed pieces of a Divisible's rounds. With Divides, such a round stops between two of them while it is Held.
	Pieces  int64
	Divides bool

	shmem   *Shmem
	resting bool
	divided bool // it has stopped between two pieces
	idle    cpu.Activity
	rest    cpu.Action
}

// NewProcess returns a process that has not begun its timed rounds.
func (s *Shmem) NewProcess(b Background) *Process {
	return s.NewProcessOn(s.Machine.NewTask(b.Name()), b)
}

// NewProcessOn is NewProcess for a task that has been made already.
func (s *Shmem) NewProcessOn(t *cpu.Task, b Background) *Process {
	p := &Process{Design: b, Task: t, Due: b.Period(), shmem: s}
	p.idle = s.Machine.Activity("Activity:" + b.Name())
	p.rest = func(t *cpu.Task, _, _ int) {
		if wait := p.Due - s.Now(); wait > 0 {
			p.resting = true
			t.Again(0)
			t.BlockUntil(s.Machine.Now()+wait, p.idle)
		} else {
			p.resting = false
		}
	}
	b.Start(p)
	return p
}

// Start begins the timed rounds.
func (p *Process) Start() {
	t := p.Task
	p.Due += p.shmem.Skipped
	t.Start(0, func() {
		for {
			t.Do(p.rest, 0, 0)
			t.Sync()
			unfinished := p.Design.Round(t)
			t.Sync()
			if p.Due = p.shmem.Now(); !unfinished {
				p.Due += p.Design.Period()
			}
			if p.AfterRound != nil {
				p.AfterRound()
			}
		}
	})
}

// Resting reports whether the process is between rounds.
func (p *Process) Resting() bool { return p.resting }

// SetLatch, called by a program that has Synced, ends the process's rest. No time passes for an untimed caller, which therefore wakes nobody.
func (p *Process) SetLatch(t *cpu.Task) {
	if !t.Untimed && p.wake() {
		t.Compute(t.Machine.Spec.WakeCall)
	}
}

// SetLatchOrStandIn is SetLatch for an action. An untimed caller does the round itself, so that the work keeps up with the clients.
func (p *Process) SetLatchOrStandIn(t *cpu.Task) {
	if t.Untimed {
		p.Design.Round(t)
	} else if p.wake() {
		t.Stall(t.TimeFor(t.Machine.Spec.WakeCall), cpu.Computing)
	}
}

func (p *Process) wake() (wasResting bool) {
	now := p.shmem.Now()
	if wasResting = p.resting && p.Due > now; wasResting {
		p.Due = now
		p.Reschedule()
	}
	return wasResting
}

// EndPiece is for a Divisible to call between the pieces of a round, when it holds nothing.
func (p *Process) EndPiece() {
	if t := p.Task; !t.Untimed {
		if p.Pieces++; p.Held && p.Divides {
			t.Sync()
			p.divided, p.HoldsNothing = true, true
			t.Await(p.idle)
			t.Sync()
		}
	}
}

// SkipPieces does so many pieces untimed, if a round has stopped between two, and reports whether it goes on after them.
func (p *Process) SkipPieces(pieces int64) (goesOn bool) {
	p.Task.Untimed = true
	for goesOn = p.divided; goesOn && pieces > 0; pieces-- {
		goesOn = p.Design.(Divisible).DoPiece()
	}
	p.Task.Untimed = false
	return goesOn
}

// Reschedule makes a resting process look at Due again, and a divided round go on.
func (p *Process) Reschedule() {
	if p.divided {
		p.divided, p.HoldsNothing = false, false
		p.Task.Notify()
	}
	if p.resting && p.Task.Asleep() {
		p.Task.Wake()
	}
}

// Skip brings a resting process up to date after some time has been skipped.
func (p *Process) Skip(length sim.Time) {
	if lasting, is := p.Design.(Lasting); is {
		p.Task.Untimed = true
		lasting.Skip(length)
		p.Task.Untimed = false
	} else {
		p.CatchUp()
	}
}

// CatchUp does, untimed, the round of a resting process if one is due.
func (p *Process) CatchUp() {
	if now := p.shmem.Now(); p.Due <= now {
		p.Task.Untimed = true
		p.Design.Round(p.Task)
		p.Due = now + p.Design.Period()
		p.Task.Untimed = false
	}
}
