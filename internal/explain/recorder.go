package explain

import (
	"context"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

// Reading a stack costs several steps, so the profile covers only the start of each repeat.
const tracedSteps = 900_000

// recorder watches the repeats of one point.
type recorder struct {
	locks    lockCounts
	lines    lineCosts
	chains   chainSamples
	stacks   stackSamples
	timeline *timeline

	transactions int64
	elapsed      sim.Time
	stop         func() // ends the watching of the present repeat
}

// observe simulates p, and returns all but the outcomes of the what-ifs.
func observe(ctx context.Context, simulator *simulation.Simulator, p scenarios.Point) (*Variant, error) {
	r := new(recorder)
	figures, err := simulator.Observe(ctx, p.Point, simulation.Observer{
		TimesRounds: true,
		Measuring:   r.start,
		Done:        func(*simulation.World) { r.stop() },
	})
	if err != nil {
		return nil, err
	}
	v := &Variant{Name: p.Variant, Figures: figures, timeline: r.timeline}
	clientTime := float64(r.elapsed) * float64(p.Clients)
	v.CycleUS = fraction(clientTime, r.transactions) / float64(sim.Microsecond)
	if p.Workload.Unit == settings.TPS {
		// A run with a duration times only windows of it, in which its slow stretches weigh more.
		v.CycleUS = 1e6 * fraction(float64(p.Clients), figures.Throughput)
	}
	v.Locks = r.locks.table(v, r.transactions, r.elapsed)
	v.Lines = r.lines.hottest(clientTime)
	v.Chains = r.chains.shares(figures.Time)
	v.stacks = r.stacks.shares(figures.Time)
	v.WhatIfs = bottlenecks(v)
	return v, nil
}

func (r *recorder) start(w *simulation.World) {
	m := w.Machine
	completed, began := w.Driver.Completed, m.Now()
	stopLocks, stopLines := r.locks.watch(w.Server.System), r.lines.watch(w.Server)
	tracers := r.stacks.trace(m, m.Steps()+tracedSteps/int64(w.Point.Run.Repeats))
	looks := []func() sim.Time{r.sampler(w, tracers)}
	if r.timeline == nil {
		r.timeline = new(timeline)
		looks = append(looks, r.timeline.sampler(w, tracers))
	}
	m.Probe(interleave(&m.Loop, looks))

	r.stop = func() {
		m.Probe(nil)
		stopLocks()
		stopLines()
		r.transactions += w.Driver.Completed - completed
		r.elapsed += m.Now() - began
	}
}

// sampler returns what notes where each client is. The intervals are random,
// so that they cannot fall in step with anything periodic.
func (r *recorder) sampler(w *simulation.World, tracers *tracers) func() sim.Time {
	random := w.Machine.Seed.Derive("samples", 0).Stream()
	stepsBetween := max(4*int64(w.Point.Clients), 32) // so that sampling costs less than simulating
	var interval sim.Time
	return func() sim.Time {
		for _, session := range w.Server.Sessions {
			r.chains.add(w.Server.System, session.Task, interval)
			r.stacks.add(tracers, session.Task, interval)
		}
		tracers.stopIfDue()
		mean := timeFor(w, stepsBetween)
		interval = mean/2 + sim.Time(random.Below(int64(mean)+1))
		return interval
	}
}

// timeFor estimates how much simulated time so many steps cover.
func timeFor(w *simulation.World, steps int64) sim.Time {
	const atTheStart = sim.Nanosecond
	return max(w.Machine.Now().Times(fraction(steps, w.Machine.Steps())), atTheStart)
}

// interleave makes one probe of several, each of which returns its own next delay.
func interleave(loop *sim.Loop, looks []func() sim.Time) func() sim.Time {
	due := make([]sim.Time, len(looks))
	return func() sim.Time {
		now, next := loop.Now(), 2*sim.Horizon
		for i, look := range looks {
			if due[i] <= now {
				due[i] = now + look()
			}
			next = min(next, due[i])
		}
		return next - now
	}
}
