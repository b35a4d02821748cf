package cpu

import (
	"container/heap"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// scheduling is the scheduler's part of a Task.
type scheduling struct {
	vruntime    sim.Time // CPU time received, as CFS counts it
	dispatched  sim.Time
	resumes     Activity // what it was doing when it left its CPU
	placed      bool
	pinned      bool
	awaiting    bool
	hasDeadline bool
	signals     int
}

// domain is the cores that share a last-level cache. Linux wakes a task on any
// idle CPU among them and lets an idle one pull work, so here they share one run queue.
type domain struct {
	cores  []core
	idle   int
	queue  runQueue
	leader sim.Time // the greatest vruntime dispatched
	tasks  int      // that live here
	placed int
}

// PlaceNear makes t start on the cache domain of another task, as Linux keeps
// tasks that wake each other. Call it before either starts.
func (t *Task) PlaceNear(other *Task) {
	if !other.placed {
		t.Machine.place(other, nil)
	}
	t.Machine.place(t, other.thread.core.domain)
}

// Rest gives t the full credit of a task that mostly sleeps, which it would earn in time anyway.
func (t *Task) Rest() { t.vruntime = -t.Machine.Spec.SchedulerPeriod / 2 }

// PinToNode stops load balancing from moving t to another NUMA node.
func (t *Task) PinToNode() { t.pinned = true }

// PlaceAnywhere gives t its place before it starts, for an untimed task whose node matters.
func (t *Task) PlaceAnywhere() { t.Machine.place(t, nil) }

// PlaceOn makes t start on a hardware thread of a core, as a microbenchmark would. Call it before t starts.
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
	t.placed = true
	th.core.domain.placed++
	th.core.domain.tasks++
}

func (t *Task) runOn(th *thread) { t.thread, t.core, t.Place = th, th.core, th.core.Place }

// Wake makes a blocked task runnable.
func (t *Task) Wake() {
	m := t.Machine
	if t.state != asleep {
		sim.Fail("%s was woken while awake", t.Name)
	}
	if t.hasDeadline {
		t.hasDeadline = false
		m.Clear(t.timer)
	}
	d := t.core.domain
	if d.idle == 0 { // the rival may have run for long since it was dispatched
		d.leader = max(d.leader, t.thread.task.virtualTime())
	}
	// A sleeper gets at most half a period of credit.
	t.vruntime = max(t.vruntime, d.leader-m.Spec.SchedulerPeriod/2)
	if d.idle > 0 {
		m.dispatch(t, d.idleThread(t.thread), m.Spec.WakeLatency)
		return
	}
	t.SetActivity(RunQueue)
	m.enqueue(t, d)
	if rival := t.thread.task; rival.virtualTime()-t.vruntime > m.Spec.WakeupGranularity {
		m.evict(rival)
	}
}

func (t *Task) virtualTime() sim.Time { return t.vruntime + t.Machine.Now() - t.dispatched }

// idleThread prefers the thread that a task last ran on, then the least busy core.
func (d *domain) idleThread(previous *thread) *thread {
	if previous.task == nil && previous.core.domain == d {
		return previous
	}
	best := &d.cores[0]
	for i := range d.cores {
		if c := &d.cores[i]; c.busy < best.busy || c.busy == best.busy && c.lastUsed < best.lastUsed {
			best = c
		}
	}
	i := 0
	for best.threads[i].task != nil {
		i++
	}
	return &best.threads[i]
}

func (m *Machine) enqueue(t *Task, d *domain) {
	t.state = runnable
	heap.Push(&d.queue, t)
	if !m.ticking {
		m.ticking = true
		m.Set(m.tick, (m.Now()/m.Spec.Tick+1)*m.Spec.Tick)
	}
}

// dispatch starts t on an idle thread, which takes latency to respond.
func (m *Machine) dispatch(t *Task, th *thread, latency sim.Time) {
	c := th.core
	t.SetActivity(t.resumes)
	t.Stall(latency, RunQueue)
	if !t.takeStep() {
		t.current.set(0, nothing, 0, 0, t.current.site|followUp)
	}
	if t.current.work == atOnce || t.Free > 0 {
		t.current.work = 0
	}
	if th.last != t {
		t.current.work += m.Spec.ContextSwitch
	}
	if th.last != t || t.thread != th {
		t.Stall(m.refillTime(c.domain), Computing)
	}
	th.task, th.last, t.dispatched = t, t, m.Now()
	t.runOn(th)
	c.domain.leader = max(c.domain.leader, t.vruntime)
	c.domain.idle--
	c.busy++
	t.state = acting
	m.repace(c)
	t.startWork()
}

// taskFootprint is the private memory that a task uses between two sleeps. It is an estimate.
const taskFootprint = 24 * settings.KB

// refillOverlap is how many of the misses of a refill are under way at once. It is an estimate.
const refillOverlap = 16

// refillTime is the cost of cold private caches. The more tasks take turns on a
// hardware thread, the less of each survives. The data comes from the last-level
// cache while the domain's tasks fit there, and else from memory.
func (m *Machine) refillTime(d *domain) sim.Time {
	spec := m.Spec
	threads := len(d.cores) * spec.ThreadsPerCore
	tasks := max(d.tasks, 2*threads)
	time := spec.CacheRefill * sim.Time(tasks-threads) / sim.Time(tasks)
	if wanted := settings.Bytes(d.tasks) * taskFootprint; wanted > spec.L3Size {
		lines := sim.Time(taskFootprint * (wanted - spec.L3Size) / wanted / spec.LineSize)
		time += lines * max(spec.MemoryLocal-spec.L3Latency, 0) / refillOverlap
	}
	return time
}

// leaveCPU gives t's thread to the next runnable task.
func (m *Machine) leaveCPU(t *Task, next state) {
	th := t.thread
	d := th.core.domain
	t.vruntime, t.state = t.virtualTime(), next
	th.task, t.evicted = nil, false
	th.core.busy--
	d.idle++
	if len(d.queue) == 0 {
		m.repace(th.core)
		return
	}
	m.dispatch(heap.Pop(&d.queue).(*Task), th, 0)
}

// evict pre-empts a running task, whatever locks it holds.
func (m *Machine) evict(t *Task) {
	if t.state != working {
		t.evicted = true
		return
	}
	t.interrupt()
	m.Clear(t.timer)
	m.preempt(t)
}

func (m *Machine) preempt(t *Task) {
	th := t.thread
	t.urgent = append(t.urgent, t.current)
	t.resumes = t.activity
	t.SetActivity(RunQueue)
	m.leaveCPU(t, runnable)
	if th.task == nil { // whoever it was to give way to has found another CPU
		m.dispatch(t, th, 0)
		return
	}
	m.enqueue(t, th.core.domain)
}

// onTick ends the slices that have run out, and evens out the domains' loads.
func (m *Machine) onTick() {
	m.ticking = false
	for i := range m.domains {
		d := &m.domains[i]
		m.balance(d)
		threads := len(d.cores) * m.Spec.ThreadsPerCore
		slice := max(m.Spec.MinSlice, m.Spec.SchedulerPeriod*sim.Time(threads)/sim.Time(threads+len(d.queue)))
		for turns, j := len(d.queue), 0; turns > 0 && j < threads; j++ {
			t := d.cores[j%len(d.cores)].threads[j/len(d.cores)].task
			if t != nil && m.Now()-t.dispatched >= slice && t.virtualTime() > d.queue[0].vruntime {
				m.evict(t)
				turns--
			}
		}
		if len(d.queue) > 0 && !m.ticking {
			m.ticking = true
			m.Set(m.tick, m.Now()+m.Spec.Tick)
		}
	}
}

// balance moves waiting tasks from d to domains that are at least half idle.
func (m *Machine) balance(d *domain) {
	for i := range m.domains {
		other := &m.domains[i]
		sameNode := other.cores[0].Node == d.cores[0].Node
		for len(d.queue) > 0 && (sameNode || !d.queue[0].pinned) && 2*other.idle >= len(other.cores)*m.Spec.ThreadsPerCore {
			t := heap.Pop(&d.queue).(*Task)
			t.vruntime += other.leader - d.leader
			d.tasks--
			other.tasks++
			m.dispatch(t, other.idleThread(t.thread), m.Spec.WakeLatency)
		}
	}
}

// runQueue is a heap with the task that has had the least CPU time on top.
type runQueue []*Task

func (q runQueue) Len() int           { return len(q) }
func (q runQueue) Less(i, j int) bool { return q[i].vruntime < q[j].vruntime }
func (q runQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *runQueue) Push(t any)        { *q = append(*q, t.(*Task)) }

func (q *runQueue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	*q = (*q)[:last]
	return t
}
