package simulation

import (
	"context"
	"fmt"

	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/internal/workload"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// World is one repeat of a point: a machine, a server on it, and its clients.
type World struct {
	Point   settings.Point
	Machine *cpu.Machine
	Server  *postgres.Server
	Driver  *workload.Driver

	ctx context.Context
	// untimed counts the transactions that skip has run.
	untimed  int64
	warnings []string
	weighed  weighed
	// sampled says that the pacemaker's rounds are sampled, unless the observer timesAll. One is under way while inRound.
	sampled, timesAll, inRound bool
	// settledCycle is the transactions of a real checkpoint cycle, as its scale models found it.
	settledCycle float64
	// What the tally has taken already, of counts that never go back to zero.
	counted, countedSteps, countedTicks, countedSleeps int64
	watchdog                                           watchdog
}

func newWorld(ctx context.Context, p settings.Point, seed sim.Seed, o Observer) *World {
	w := &World{Point: p, Machine: cpu.NewMachine(&p.Machine, seed), ctx: ctx, timesAll: o.TimesRounds, watchdog: newWatchdog(p)}
	if o.ChecksSync {
		w.Machine.Checker = new(syncheck.Checker)
	}
	w.Server = postgres.NewServer(w.Machine, p)
	w.Driver = workload.NewDriver(w.Server, p, seed)
	return w
}

// guard runs f, and then frees the world. A fault in f becomes an error that says who waits for whom.
func (w *World) guard(f func()) error {
	defer w.Machine.Close()
	err := sim.Catch(f)
	switch {
	case err == nil:
		return nil
	case w.ctx.Err() != nil:
		return w.ctx.Err()
	}
	return fmt.Errorf("at %v of simulated time: %w%s", w.Machine.Now(), err, w.waits())
}

func (w *World) start() {
	w.Driver.Start()
	for _, p := range w.Server.Processes {
		p.Start()
	}
}

func (w *World) checkInterrupt() {
	if w.ctx.Err() != nil {
		sim.Fail("interrupted")
	}
}

// runUntil runs the timed simulation until a time, or until done, which it asks now and then.
func (w *World) runUntil(end sim.Time, stepsBetweenChecks int64, done func() bool) {
	m := w.Machine
	for m.Now() < end && (done == nil || !done()) {
		w.checkInterrupt()
		m.Run(min(end, m.Now()+sim.Second), stepsBetweenChecks)
		w.checkProgress()
	}
}

// How many steps pass between looks at a condition, or only at interrupts.
const (
	often  = 200
	seldom = 1 << 20
)

const forever = sim.Horizon + 1

func (w *World) runFor(length sim.Time) { w.runUntil(w.Machine.Now()+length, seldom, nil) }

// Drain stops the clients between transactions, lets every process come to
// rest, calls look, and runs on for so many transactions. It is for Observer.Counted.
func (w *World) Drain(look func(), transactions int64) {
	w.pause()
	look()
	w.Driver.Resume()
	target := w.Driver.Completed + transactions
	w.runUntil(forever, often, func() bool { return w.Driver.Completed >= target })
}

func (w *World) accesses() (n int64) {
	for _, traffic := range w.Server.Buffers.Traffic {
		n += traffic.Hits + traffic.Reads
	}
	return n
}
