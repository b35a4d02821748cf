package shmem

import (
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Background is an auxiliary process that works in rounds. It keeps its state
// between rounds outside its stack, so a warm-up can call it untimed.
type Background struct {
	Name string
	// Round does one round, and returns how long to sleep before the next.
	Round func(t *cpu.Task) sim.Time
}

// Process runs a Background on a task of its own.
type Process struct {
	Background
	Task *cpu.Task
	// Due is when, on the server's clock, its next round starts.
	Due sim.Time
	// AfterRound, if set, is called as each timed round ends.
	AfterRound func()

	shmem   *Shmem
	resting bool
	rest    cpu.Action
}

// NewProcess returns a process whose first round is due after a delay.
func (s *Shmem) NewProcess(b Background, delay sim.Time) *Process {
	p := &Process{Background: b, Task: s.Machine.NewTask(b.Name), Due: delay, shmem: s}
	idle := s.Machine.Activity("Activity:" + b.Name)
	p.rest = func(t *cpu.Task, _, _ int) {
		if wait := p.Due - s.Now(); wait > 0 {
			p.resting = true
			t.Again(0)
			t.BlockUntil(s.Machine.Now()+wait, idle)
		} else {
			p.resting = false
		}
	}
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
			delay := p.Round(t)
			t.Sync()
			p.Due = p.shmem.Now() + delay
			if p.AfterRound != nil {
				p.AfterRound()
			}
		}
	})
}

// Resting reports whether the process is between rounds.
func (p *Process) Resting() bool { return p.resting }

// SetLatch ends the process's rest, if it is resting.
func (p *Process) SetLatch(t *cpu.Task) {
	if now := p.shmem.Now(); p.resting && p.Due > now {
		p.Due = now
		t.Compute(t.Machine.Spec.WakeCall)
		p.Reschedule()
	}
}

// Reschedule makes a resting process look at Due again.
func (p *Process) Reschedule() {
	if p.resting && p.Task.Asleep() {
		p.Task.Wake()
	}
}

// CatchUp does, untimed, the round of a resting process if one is due.
func (p *Process) CatchUp() {
	if now := p.shmem.Now(); p.Due <= now {
		p.Task.Untimed = true
		p.Due = now + p.Round(p.Task)
		p.Task.Untimed = false
	}
}
