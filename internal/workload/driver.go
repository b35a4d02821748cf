package workload

import (
	"strconv"

	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Driver is pgbench. Its threads share the server's CPUs, and each round trip is two wake-ups.
type Driver struct {
	// Completed counts the timed transactions.
	Completed int64
	Latencies Histogram

	scripts     []script
	methods     *access.Methods
	terminals   *terminals // nil if clients never pause
	connections []*connection
	threads     []*thread
	turn        int
	pausing     bool
	parked      int

	clientRead, idle     cpu.Activity
	send, answer, finish cpu.Action
}

// thread is a thread of pgbench, which serves its connections' answers in the order in which they come.
type thread struct {
	*cpu.Task
	inbox []message // that came while it was awake
}

// message is a backend's answer.
type message struct {
	connection      int
	work            sim.Time
	endsTransaction bool
}

// NewDriver returns a driver for every session of a server. Its keys depend on seed alone.
func NewDriver(server *postgres.Server, point settings.Point, seed sim.Seed) *Driver {
	machine := server.Machine
	d := &Driver{
		scripts:    compile(point, server.Catalog),
		methods:    server.Methods,
		terminals:  newTerminals(machine, point, seed),
		clientRead: machine.Activity("Client:ClientRead"),
		idle:       machine.Activity("Activity:pgbench"),
	}
	d.send, d.answer, d.finish = d.deliver, d.sendNext, d.countAndSendNext
	threads := point.Workload.ClientThreads
	if threads == 0 || threads > point.Clients {
		threads = point.Clients
	}
	for i := range threads {
		d.threads = append(d.threads, &thread{Task: machine.NewTask("pgbench " + strconv.Itoa(i+1))})
	}
	for i, session := range server.Sessions {
		d.connections = append(d.connections, &connection{
			Session: session, driver: d, thread: d.threads[i%threads],
			keys: seed.Derive("keys", i).Stream(), jitter: seed.Derive("work", i).Stream(),
		})
	}
	return d
}

// Start begins the timed run. Clients start at random within a transaction's time.
func (d *Driver) Start() {
	d.terminals.setStopped(false)
	size, pass := footprint(d.scripts)
	for i, c := range d.connections {
		c.SetFootprint(size, pass)
		if i < len(d.threads) {
			t := c.thread
			t.SetFootprint(clientFootprint, clientWork)
			t.PlaceNear(c.Task)
			t.Rest()
			t.StartSteps(0, func() { d.readInbox(t) })
		}
		c.Start(sim.Time(c.jitter.Below(int64(2*d.scripts[0].statements[0].total())+1)), c.serve)
	}
}

// deliver gives a connection's answer to its thread. The lowest bit of work says that it ends a transaction.
func (d *Driver) deliver(_ *cpu.Task, connection, work int) {
	t, m := d.connections[connection].thread, message{connection, sim.Time(work >> 1), work&1 == 1}
	if t.Asleep() {
		d.read(t, m)
		t.Wake()
	} else {
		t.inbox = append(t.inbox, m)
	}
}

// readInbox is called when a thread has nothing queued. With no answers it sleeps until deliver wakes it.
func (d *Driver) readInbox(t *thread) {
	if len(t.inbox) == 0 {
		t.Block(d.idle)
	}
	for _, m := range t.inbox {
		d.read(t, m)
	}
	t.inbox = t.inbox[:0]
}

// read queues reading an answer and sending the next statement.
func (d *Driver) read(t *thread, m message) {
	t.Compute(m.work + t.Machine.Spec.WakeCall)
	if m.endsTransaction {
		t.Do(d.finish, m.connection, 0)
	} else {
		t.Do(d.answer, m.connection, 0)
	}
}

func (d *Driver) sendNext(_ *cpu.Task, connection, _ int) { d.connections[connection].Notify() }

func (d *Driver) countAndSendNext(t *cpu.Task, connection, _ int) {
	c, now := d.connections[connection], t.Machine.Now()
	d.Completed++
	d.Latencies.add(now - c.began)
	c.began = now
	c.Notify()
}

// Pause makes each client stop after its present transaction.
func (d *Driver) Pause() {
	d.pausing = true
	d.terminals.setStopped(true)
}

// Paused reports whether all have stopped.
func (d *Driver) Paused() bool { return d.parked == len(d.connections) }

// Resume undoes Pause.
func (d *Driver) Resume() {
	d.pausing, d.parked = false, 0
	d.terminals.setStopped(false)
	for _, c := range d.connections {
		if c.parked {
			c.parked = false
			c.Notify()
		}
	}
}
