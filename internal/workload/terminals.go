package workload

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// terminals is the users of a workload with think times or a rate limit. Each
// thinks, queues for a connection, and waits for its answer. Think times are
// exponential, so one timer can stand for all who are thinking.
type terminals struct {
	machine *cpu.Machine
	spec    *settings.Workload
	random  sim.Random
	timer   sim.Timer

	count, thinking int
	requests        []sim.Time // when each waiting terminal asked, from head on
	head            int
	idle            []*connection
	stopped         bool
	// eager terminals do not think, which shows what the server can do.
	eager bool
}

// backlog is how many transactions of a rate limit can be overdue, for each client.
const backlog = 100

func newTerminals(machine *cpu.Machine, point settings.Point, seed sim.Seed) *terminals {
	spec := &point.Workload
	if spec.ThinkTime == 0 && spec.Rate == 0 && spec.TerminalsPerScale == 0 {
		return nil
	}
	t := &terminals{machine: machine, spec: spec, random: seed.Derive("terminals", 0).Stream(), count: spec.Terminals(point.Clients)}
	if spec.ThinkTime == 0 && spec.TerminalsPerScale == 0 {
		t.count *= backlog
	}
	t.thinking, t.timer = t.count, machine.NewTimer(t)
	return t
}

// interval returns the mean time between requests while so many are thinking.
func (t *terminals) interval(thinking int) sim.Time {
	interval := t.spec.ThinkTime / sim.Time(thinking)
	if t.spec.Rate > 0 {
		interval = max(interval, sim.Second.Times(1/t.spec.Rate))
	}
	return interval
}

func (t *terminals) schedule() {
	switch {
	case t.thinking == 0 || t.stopped:
		t.machine.Clear(t.timer)
	case t.eager:
		t.machine.Set(t.timer, t.machine.Now())
	default:
		t.machine.Set(t.timer, t.machine.Now()+t.random.Exponential(t.interval(t.thinking)))
	}
}

// Fire ends one terminal's thinking.
func (t *terminals) Fire() {
	t.thinking--
	t.requests = append(t.requests, t.machine.Now())
	t.wakeOne()
	t.schedule()
}

func (t *terminals) wakeOne() {
	if last := len(t.idle) - 1; last >= 0 {
		t.idle[last].Notify()
		t.idle = t.idle[:last]
	}
}

// awaitRequest gives a connection the oldest request. It reports false if the terminals have stopped.
func (t *terminals) awaitRequest(c *connection) bool {
	for c.Sync(); t.head == len(t.requests) && !t.stopped; c.Sync() {
		t.idle = append(t.idle, c)
		c.Await(c.driver.clientRead)
	}
	if t.stopped {
		return false
	}
	c.began = t.requests[t.head]
	if t.head++; 2*t.head >= len(t.requests) {
		t.requests, t.head = t.requests[:copy(t.requests, t.requests[t.head:])], 0
	}
	return true
}

func (t *terminals) answer() {
	t.thinking++
	t.schedule()
}

func (t *terminals) setStopped(stopped bool) {
	if t == nil {
		return
	}
	for t.stopped = stopped; len(t.idle) > 0; {
		t.wakeOne()
	}
	t.schedule()
}

// HoldBackThinking lets terminals that share connections ask without a pause, until Pace.
func (d *Driver) HoldBackThinking() {
	if t := d.terminals; t != nil && t.spec.TerminalsPerScale > 0 {
		t.eager = true
		t.schedule()
	}
}

// Pace ends HoldBackThinking, given the rate that the server reached, and returns
// the rate to expect. A queue would take minutes to form, so it starts with the
// length that Little's law gives. The driver must be paused.
func (d *Driver) Pace(capacity float64) float64 {
	t := d.terminals
	if t == nil || !t.eager {
		return capacity
	}
	t.eager, t.requests, t.head, t.thinking = false, t.requests[:0], 0, t.count
	if interval := t.interval(t.count); float64(capacity*interval.Seconds()) >= 1 {
		return 1 / interval.Seconds()
	}
	t.thinking = min(int(capacity*t.spec.ThinkTime.Seconds()), t.count)
	for ahead := t.count - t.thinking; ahead > 0; ahead-- {
		waited := sim.Second.Times(float64(max(ahead-len(d.connections), 0)) / capacity)
		t.requests = append(t.requests, t.machine.Now()-waited)
	}
	return capacity
}
