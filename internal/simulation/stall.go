package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// watchdog notices a run that has stalled or livelocked. It goes by simulated
// time and by steps, never by the host's clock, so the fault always repeats.
type watchdog struct {
	mostSteps int64 // from the end of one transaction to that of the next

	completed, completedSteps int64
	accesses                  int64
	rollCallSteps             int64
	activeAt                  sim.Time
}

// stallTime is longer than a spinner takes to give up with "stuck spinlock".
const stallTime = 30 * sim.Minute

// newWatchdog allows each client its longest transaction, under heavy contention, before any ends.
func newWatchdog(p settings.Point) watchdog {
	const base, perClient, perRow, most = 20e6, 20e3, 500, 1e9
	w, longest := &p.Workload, 0.0
	for i := range w.Transactions {
		longest = max(longest, w.Length(&w.Transactions[i]))
	}
	steps := base + float64(float64(p.Clients)*(perClient+float64(perRow*longest)))
	return watchdog{mostSteps: max(int64(min(steps, most)), p.Run.MaxSteps)}
}

func (w *World) checkProgress() {
	d, now, steps := &w.watchdog, w.Machine.Now(), w.Machine.Steps()
	if steps-d.rollCallSteps > d.mostSteps {
		w.callRoll()
	}
	switch accesses := w.accesses(); {
	case now >= sim.Horizon:
		sim.Fail("the run needs more than %v of simulated time", sim.Horizon)
	case w.Driver.Completed != d.completed || w.Driver.Thinking():
		d.completed, d.completedSteps, d.activeAt = w.Driver.Completed, steps, now
	case steps-d.completedSteps > d.mostSteps:
		sim.Fail("livelock: no transaction has ended in %d steps; if they really are so long, raise run.max_steps above that", d.mostSteps)
	case accesses != d.accesses:
		d.accesses, d.activeAt = accesses, now
	case now-d.activeAt > stallTime && !slices.ContainsFunc(w.Machine.Tasks(), computes):
		sim.Fail("stalled: no client has used a page or ended a transaction since %v", d.activeAt)
	}
}

// callRoll lets a run end whose clients get on, while a dedicated one does not.
func (w *World) callRoll() {
	w.watchdog.rollCallSteps = w.Machine.Steps()
	for _, kind := range w.Driver.GiveUpOnStarved() {
		w.warn(fmt.Sprintf("the dedicated transaction %q got no further in %d steps, so its response time is missing or too short; "+
			"other clients may keep a row from it, as with FOR SHARE; if it is only slow, raise run.max_steps above that", kind, w.watchdog.mostSteps))
	}
}

func computes(t *cpu.Task) bool { return t.Counted && t.Activity() == cpu.Computing }

// waits says who waits for whom, a line each, and what the clients are doing.
func (w *World) waits() string {
	const most = 8
	var lines []string
	clients := map[string]int{}
	for _, t := range w.Machine.Tasks() {
		doing := w.Machine.ActivityName(t.Activity())
		if t.Counted && !t.Untimed {
			clients[doing]++
		}
		class, index, holder := w.Server.Awaited(t)
		if class != nil {
			doing = fmt.Sprint(class.Name, " ", index)
		} else if holder = t.WaitsFor(); holder == nil {
			continue
		}
		line := fmt.Sprintf("\n  %s waits for %s, held by nobody", t.Name, doing)
		if holder != nil {
			line = fmt.Sprintf("\n  %s waits for %s, held by %s, which is in %s", t.Name, doing, holder.Name, w.Machine.ActivityName(holder.Activity()))
		}
		lines = append(lines, line)
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("\n  and %d more", len(lines)-most))
	}
	for _, doing := range slices.Sorted(maps.Keys(clients)) {
		lines = append(lines, fmt.Sprintf("\n  clients in %s: %d", doing, clients[doing]))
	}
	return strings.Join(lines, "")
}
