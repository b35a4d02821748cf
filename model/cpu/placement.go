package cpu

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// Where a task starts, and where it lands when it is woken.

// PlaceNear makes t start on the cache domain of another task, as Linux keeps
// tasks that wake each other. Call it before either starts.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) PlaceNear(other *Task) {
	if !other.placed {
		t.Machine.place(other, nil)
	}
	t.Machine.place(t, other.thread.core.domain)
}

// Rest gives t the full credit of a task that mostly sleeps, which it would earn in time anyway.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) Rest() { t.vruntime = -t.Machine.Spec.SchedulerPeriod / 2 }

// PinToNode stops load balancing from moving t to another NUMA node.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) PinToNode() { t.pinned = true }

// PlaceAnywhere gives t its place before it starts, for an untimed task whose node matters.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) PlaceAnywhere() { t.Machine.place(t, nil) }

// PlaceOn makes t start on a hardware thread of a core, as a microbenchmark would. Call it before t starts.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (t *Task) PlaceOn(core, thread int) { t.settle(&t.Machine.cores[core].threads[thread]) }

// place spreads tasks over the sockets, then their domains, cores and threads.
func (m *Machine) place(t *Task, d *domain) {
	if d == nil {
		perSocket := len(m.domains) / len(m.sockets)
		for i := range m.domains {
			next := &m.domains[i%len(m.sockets)*perSocket+i/len(m.sockets)]
			if d == nil || next.placed*len(d.cores) < d.placed*len(next.cores) {
				d = next
			}
		}
	}
	c := &d.cores[d.placed%len(d.cores)]
	t.settle(&c.threads[d.placed/len(d.cores)%len(c.threads)])
}

func (t *Task) settle(th *thread) {
	t.runOn(th)
	t.placed, t.settledUntil = true, t.Machine.Now()+migrationCost
	th.core.domain.placed++
	th.core.domain.footprint += t.footprint
}

func (t *Task) runOn(th *thread) { t.thread, t.core, t.Place = th, th.core, th.core.Place }

// Linux counts migrationCost from the task's last run; the model, from its last move.
var migrationCost = basis.Sourced(500*sim.Microsecond, "for how long the load balancer takes a task's caches to be warm", "sched_migration_cost in kernel/sched/fair.c")

// idleThread is select_idle_sibling and the load balancer together. A task goes back to its thread if that is idle,
// but now and then leaves a busy core for a wholly idle one. Otherwise it takes the least busy core, searching onwards.
func (d *domain) idleThread(t *Task) *thread {
	start, mayReturn := 0, false
	if t.core.domain == d {
		start, mayReturn = int(t.core.Core-d.cores[0].Core), t.thread.task == nil
	}
	now := t.Machine.Now()
	if mayReturn && (t.core.busy == 0 || now < t.settledUntil || !t.Machine.Spec.Has(settings.LoadBalancer)) {
		return t.thread
	}
	best := &d.cores[start]
	for n := 1; n < len(d.cores) && best.busy > 0; n++ {
		if c := &d.cores[(start+n)%len(d.cores)]; c.busy < best.busy {
			best = c
		}
	}
	if mayReturn && best.busy > 0 {
		return t.thread
	}
	t.settledUntil = now + migrationCost
	return best.idleThread()
}

// idleThread prefers a thread that no sleeping task will come back to.
func (c *core) idleThread() (idle *thread) {
	for i := range c.threads {
		if th := &c.threads[i]; th.task == nil && (idle == nil || idle.isHome() && !th.isHome()) {
			idle = th
		}
	}
	return idle
}

func (th *thread) isHome() bool { return th.last != nil && th.last.thread == th }
