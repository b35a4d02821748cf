package cpu

import (
	"github.com/bufsim/bufsim/internal/kernel"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// warmth is how much of a task's private memory its core lacks. The misses come
// as the task works, so one that wakes only to take a lock has few of them before it.
type warmth struct {
	footprint settings.Bytes
	pass      sim.Time // the work in which it uses all of that

	owed    sim.Time // for the misses still to come
	owedPer pace     // for each unit of work
	// owedForAll is what it would owe at that rate if it had lost everything.
	owedForAll float64
	coldStart  bool // it has held no lock since the loss
}

// SetFootprint says that t uses so much private memory in each stretch of so much work. Call it before t is placed.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) SetFootprint(size settings.Bytes, pass sim.Time) {
	t.footprint, t.pass = size, max(pass, 1)
}

// displacedOn returns the share of t's memory that other tasks have pushed out of a thread's core.
func (t *Task) displacedOn(th *thread) float64 {
	if th.last == t {
		return 0
	}
	d := th.core.domain
	return kernel.Displaced(d.footprint/settings.Bytes(len(d.cores)), t.Machine.Spec.L2Size)
}

// cool notes that a share of t's memory must be fetched again.
func (t *Task) cool(d *domain, share float64) {
	if share == 0 || t.footprint == 0 || !t.Machine.Spec.Has(settings.ColdCaches) {
		return
	}
	lost := settings.Bytes(float64(t.footprint) * share)
	if owed := kernel.Refill(t.Machine.Spec, lost, d.footprint); owed > t.owed {
		t.owed, t.owedPer = owed, pace(owed<<paceBits/t.pass)
		t.owedForAll, t.coldStart = float64(owed)/share, true
	}
}

// lost returns the share of its cached lines and translations that t still lacks.
func (t *Task) lost() float64 {
	if t.owed == 0 {
		return 0
	}
	return float64(t.owed) / t.owedForAll
}

// payForMisses turns the present step's part of the misses into a stall.
func (t *Task) payForMisses() {
	paid := min(t.owed, t.owedPer.timeFor(t.current.work))
	t.owed -= paid
	t.stall += paid
}

// TakeColdStart returns what a task that has just won a lock loses to the code and the tables that
// it needs under it. Only the first critical section after a wake-up has to fetch them.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) TakeColdStart() sim.Time {
	if !t.coldStart {
		return 0
	}
	t.coldStart = false
	return kernel.ColdSection(t.Machine.Spec, t.lost())
}

// PageWalk draws the time to find a page that t seldom uses, whose mean for a warm task is given.
// It varies widely, and it is the rare long holds of a spinlock that send its spinners to sleep.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) PageWalk(warm sim.Time) sim.Time {
	m := t.Machine
	mean := warm + kernel.ColdWalk(m.Spec, t.lost())
	if mean == 0 || !m.Spec.Has(settings.UnevenWalks) {
		return mean
	}
	return m.walks.Exponential(mean)
}
