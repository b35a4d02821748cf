package cpu

import (
	"container/heap"

	"github.com/bufsim/bufsim/internal/kernel"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// scheduling is the scheduler's part of a Task.
type scheduling struct {
	vruntime     sim.Time // CPU time received, as CFS counts it
	dispatched   sim.Time
	settledUntil sim.Time // the load balancer leaves it alone
	resumes      Activity // what it was doing when it left its CPU
	placed       bool
	pinned       bool
	awaiting     bool
	hasDeadline  bool
	signals      int
	warmth
}

// domain is the cores that share a last-level cache. Linux wakes a task on any
// idle CPU among them and lets an idle one pull work, so here they share one run queue.
type domain struct {
	cores     []core
	idle      int
	queue     runQueue
	woken     int            // tasks that wait for one thread, and not in the queue
	leader    sim.Time       // the greatest vruntime dispatched
	footprint settings.Bytes // of the tasks that live here
	placed    int
}

// Wake makes a blocked task runnable.
//
// Deprecated: It is for bufsim's own use, and will keep working.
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
		m.wakeOn(t, d.idleThread(t))
		return
	}
	t.SetActivity(RunQueue)
	if m.Spec.RunToParity {
		m.awaitOwnThread(t)
		return
	}
	m.enqueue(t, d)
	if rival := t.thread.task; rival.virtualTime()-t.vruntime > m.Spec.WakeupGranularity {
		m.evict(rival)
	}
}

func (t *Task) virtualTime() sim.Time { return t.vruntime + t.Machine.Now() - t.dispatched }

func (m *Machine) enqueue(t *Task, d *domain) {
	t.state = runnable
	heap.Push(&d.queue, t)
	m.keepTicking()
}

func (m *Machine) keepTicking() {
	if !m.ticking {
		m.ticking = true
		m.Set(m.tick, (m.Now()/m.Spec.Tick+1)*m.Spec.Tick)
	}
}

// wakeOn starts t on an idle thread, which must first leave its idle state.
func (m *Machine) wakeOn(t *Task, th *thread) {
	c := th.core
	var coreRest, socketRest sim.Time
	if c.busy == 0 {
		coreRest = m.Now() - c.lastUsed
	}
	if c.socket.busy == 0 {
		socketRest = m.Now() - c.socket.idleSince
	}
	t.SetActivity(t.resumes)
	t.Stall(kernel.WakeDelay(m.Spec, coreRest, socketRest), RunQueue)
	if c != t.core {
		t.Stall(m.Spec.Migration, Computing)
		t.cool(c.domain, 1)
	} else {
		t.cool(c.domain, max(kernel.IdleDepth(m.Spec, coreRest), t.displacedOn(th))) // a deep state empties the core's caches
	}
	m.dispatch(t, th)
}

// switchTo starts t on a thread that has just come free. Linux has a queue for each
// CPU, so a task that had to wait is taken to have stayed on its core.
func (m *Machine) switchTo(t *Task, th *thread) {
	t.SetActivity(t.resumes)
	t.cool(th.core.domain, t.displacedOn(th))
	m.dispatch(t, th)
}

func (m *Machine) dispatch(t *Task, th *thread) {
	c := th.core
	if !t.takeStep() {
		t.current.set(0, nothing, 0, 0, t.current.site|followUp)
	}
	if t.current.work == atOnce || t.Free > 0 {
		t.current.work = 0
	}
	t.payForMisses()
	if th.last != t {
		t.current.work += m.Spec.ContextSwitch
	}
	if th.last != t || t.thread != th {
		t.Stall(m.Spec.CacheRefill, Computing)
	}
	th.task, th.last, t.dispatched = t, t, m.Now()
	t.runOn(th)
	c.domain.leader = max(c.domain.leader, t.vruntime)
	c.domain.idle--
	c.busy++
	c.socket.busy++
	t.state = acting
	m.repace(c)
	t.startWork()
}

// leaveCPU gives t's thread to the next runnable task.
func (m *Machine) leaveCPU(t *Task, next state) {
	th := t.thread
	d := th.core.domain
	t.vruntime, t.state = t.virtualTime(), next
	th.task, t.evicted = nil, false
	th.core.busy--
	th.core.socket.busy--
	th.core.socket.idleSince = m.Now()
	d.idle++
	switch woken := d.takeWoken(th); {
	case woken != nil:
		m.switchTo(woken, th)
	case len(d.queue) > 0:
		m.switchTo(heap.Pop(&d.queue).(*Task), th)
	default:
		m.repace(th.core)
	}
}

// evict pre-empts a running task, whatever locks it holds.
func (m *Machine) evict(t *Task) {
	if t.state != working {
		t.evicted = true
		if t.onEviction != nil {
			t.SetAlarm(m.Now(), t.onEviction)
		}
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
		m.switchTo(t, th)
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
		m.yieldToWoken(d)
		threads := len(d.cores) * m.Spec.ThreadsPerCore
		slice := max(m.Spec.MinSlice, m.Spec.SchedulerPeriod*sim.Time(threads)/sim.Time(threads+len(d.queue)))
		if m.Spec.RunToParity {
			slice = m.Spec.MinSlice
		}
		for turns, j := len(d.queue), 0; turns > 0 && j < threads; j++ {
			t := d.cores[j%len(d.cores)].threads[j/len(d.cores)].task
			if t != nil && m.Now()-t.dispatched >= slice && t.virtualTime() > d.queue[0].vruntime {
				m.evict(t)
				turns--
			}
		}
		if len(d.queue)+d.woken > 0 {
			m.keepTicking()
		}
	}
}

// balance moves waiting tasks from d to domains that are at least half idle.
func (m *Machine) balance(d *domain) {
	for i := range m.domains {
		other := &m.domains[i]
		sameNode := other.cores[0].Node == d.cores[0].Node
		for 2*other.idle >= len(other.cores)*m.Spec.ThreadsPerCore {
			t := d.takeMovable(sameNode)
			if t == nil {
				break
			}
			t.vruntime += other.leader - d.leader
			d.footprint -= t.footprint
			other.footprint += t.footprint
			m.wakeOn(t, other.idleThread(t))
		}
	}
}

// takeMovable removes a waiting task that may go to another domain, or returns nil.
func (d *domain) takeMovable(sameNode bool) *Task {
	if len(d.queue) > 0 && (sameNode || !d.queue[0].pinned) {
		return heap.Pop(&d.queue).(*Task)
	}
	if d.woken > 0 {
		if th := d.mostAwaited(); sameNode || !th.woken[0].pinned {
			return d.popWoken(th)
		}
	}
	return nil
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
