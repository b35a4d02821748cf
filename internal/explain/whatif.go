package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/postgres/aio"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simulation"
	"github.com/bufsim/bufsim/sim"
)

// The bottlenecks that are not named after a lock or a structure.
const (
	dataIO    = "data I/O"
	walIO     = "WAL I/O"
	ioWorkers = "I/O workers"
)

const workerWait = "IO:AioIoCompletion"

// negligible is the share of the backends' time below which a bottleneck is not worth a simulation.
const negligible = 0.005

// bottleneckOf returns what to free so that an event takes no time. Sleeping on
// a lock, spinning on it and waiting for its line are all one bottleneck. It is
// empty for a wait for another process's work, such as a row lock.
func bottleneckOf(event string) string {
	switch kind, name := kindOf(event), nameOf(event); {
	case kind == "LWLock" || kind == "Spin" || kind == "Stall":
		return name
	case kind == "IO" && strings.HasPrefix(name, "WAL"):
		return walIO
	case kind == "IO":
		return dataIO
	}
	return ""
}

// bottlenecks returns the what-ifs worth running, the most promising first. A
// short wait counts for much if long ones queue behind it.
func bottlenecks(v *Variant) []WhatIf {
	all := []WhatIf{}
	for _, event := range largestFirst(v.Time) {
		name := bottleneckOf(event)
		if name == "" {
			continue
		}
		i := slices.IndexFunc(all, func(w WhatIf) bool { return w.Bottleneck == name })
		if i < 0 {
			i, all = len(all), append(all, WhatIf{Bottleneck: name})
		}
		all[i].Events = append(all[i].Events, event)
		all[i].Share += v.Time[event]
	}
	// A wait for an I/O worker may be for the disk, or for the worker's CPU.
	if share := v.Time[workerWait]; share > 0 && v.PerTxn["io_worker_reads"] > 0 {
		all = slices.Insert(all, 0, WhatIf{Bottleneck: ioWorkers, Events: []string{workerWait}, Share: share})
	}
	for i := range all {
		for _, chain := range v.Chains {
			frees := func(event string) bool { return slices.Contains(all[i].Events, event) }
			if !frees(chain.Events[0]) && slices.ContainsFunc(chain.Events, frees) {
				all[i].Behind += chain.Share
			}
		}
	}
	blame := func(w WhatIf) float64 { return w.Share + w.Behind }
	sortLargestFirst(all, blame)
	return slices.DeleteFunc(all, func(w WhatIf) bool { return blame(w) < negligible*v.inServer() })
}

// measure simulates p with the bottleneck free. Its repeats have the same keys
// as the baseline's, so it can afford to be shorter.
func (w *WhatIf) measure(ctx context.Context, simulator *simulation.Simulator, p settings.Point, baseline *results.Figures) {
	setup := *p.Setup
	p.Setup = &setup
	setup.Run.MaxSteps /= 3
	w.freeDisks(&setup.Machine.Storage)
	figures, err := simulator.Observe(ctx, p, simulation.Observer{Built: w.freeMemory, TimesRounds: true})
	if err != nil {
		w.Error = err.Error()
		return
	}
	w.Throughput, w.CI95, w.LimitedBy = figures.Throughput, figures.CI95, figures.LimitedBy
	w.Change = compare(baseline, &figures)
}

// freeMemory frees the locks and structures that have the bottleneck's name.
func (w *WhatIf) freeMemory(world *simulation.World) {
	if w.Bottleneck == ioWorkers {
		for _, p := range world.Server.Processes {
			if strings.HasPrefix(p.Design.Name(), aio.WorkerName) {
				p.Task.Free++
			}
		}
		return
	}
	stall := "Stall:" + w.Bottleneck
	for _, class := range world.Server.Classes() {
		class.Free = nameOf(class.Name) == w.Bottleneck
	}
	for _, array := range world.Server.Memory.Arrays() {
		array.Free = array.Name == w.Bottleneck
	}
	// The kernel's locks and plain cache misses are neither classes nor arrays.
	if !slices.Contains(w.Events, stall) {
		stall = w.Events[0]
	}
	world.Machine.Waived = world.Machine.Activity(stall)
}

// freeDisks makes the bottleneck's requests end at once, so that they delay no others either.
func (w *WhatIf) freeDisks(s *settings.Storage) {
	const instant, boundless = sim.Time(1), 1 << 20 * settings.GB
	switch w.Bottleneck {
	case dataIO:
		if s.WALDisk.Channels == 0 {
			s.WALDisk = s.Disk // the log stays as slow as it was
		}
		s.Disk.Latency, s.Disk.DurableWrite, s.Disk.Bandwidth = instant, instant, boundless
	case walIO:
		s.WALDisk = settings.Disk{Latency: instant, Channels: 1, ReorderingGain: 1, Bandwidth: boundless, DurableWrite: instant, WriteCache: true}
	}
}
