package workload

import (
	"slices"
	"strconv"

	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Driver is pgbench. Its threads share the server's CPUs, and each round trip is two wake-ups.
type Driver struct {
	// Completed counts the timed transactions, and Latencies has their response times. Both leave out dedicated clients.
	Completed int64
	Latencies Histogram
	// Kinds has the names of the transactions. ByKind is Latencies for each, and Dedicated the same for dedicated clients.
	Kinds             []string
	ByKind, Dedicated []Histogram

	server        *postgres.Server
	scripts       []script // of the mix
	footprint     settings.Bytes
	roundTripWork sim.Time
	methods       *access.Methods
	terminals     *terminals // nil if clients never pause
	// all is the clients' connections, and then the dedicated ones: those that have a cycle, and the residents.
	all, connections, dedicated []*connection
	residency
	threads         []*thread
	turn            int
	pausing         bool
	started, parked int

	clientRead, pgSleep, idle  cpu.Activity
	send, answer, finish, doze cpu.Action
}

// thread is a thread of pgbench, which serves its connections' answers in the order in which they come.
type thread struct {
	*cpu.Task
	inbox []message // that came while it was awake
}

// message is a backend's answer.
type message struct {
	connection int
	answer
}

// answer packs into a step's argument the client's work on it and, if it ends a transaction, one more than that one's kind.
type answer int

const kindBits = 16

func newAnswer(work sim.Time, kind int, endsTransaction bool) answer {
	if !endsTransaction {
		kind = -1
	}
	return answer(work)<<kindBits | answer(kind+1)
}

func (a answer) work() sim.Time { return sim.Time(a >> kindBits) }

// endedKind is -1 if no transaction has ended.
func (a answer) endedKind() int { return int(a&(1<<kindBits-1)) - 1 }

// NewDriver returns a driver for every session of a server. Its keys depend on seed alone.
func NewDriver(server *postgres.Server, point settings.Point, seed sim.Seed) *Driver {
	machine := server.Machine
	scripts, kinds := compile(point, server.Catalog)
	giveForesight(scripts, seed)
	d := &Driver{
		Kinds: kinds, ByKind: make([]Histogram, len(kinds)), Dedicated: make([]Histogram, len(kinds)),
		server:     server,
		methods:    server.Methods,
		terminals:  newTerminals(machine, point, seed),
		clientRead: machine.Activity("Client:ClientRead"),
		pgSleep:    machine.Activity("Timeout:PgSleep"),
		idle:       machine.Activity("Activity:pgbench"),
	}
	d.send, d.answer, d.finish, d.doze = d.deliver, d.sendNext, d.countAndSendNext, d.dozeUntilDue
	threads := point.Workload.ClientThreads
	if threads == 0 || threads > point.Clients {
		threads = point.Clients
	}
	var own []*script // by dedicated connection
	for i := range scripts {
		if s := &scripts[i]; s.Clients == 0 {
			d.scripts = append(d.scripts, *s)
		} else if point.Workload.Dedicated {
			own = append(own, slices.Repeat([]*script{s}, s.Clients)...)
		}
	}
	d.footprint, d.roundTripWork = footprint(d.scripts)
	for i := range threads + len(own) {
		d.threads = append(d.threads, &thread{Task: machine.NewTask("pgbench " + strconv.Itoa(i+1))})
	}
	for i, session := range server.Sessions {
		c := &connection{Session: session, driver: d, keys: seed.Derive("keys", i).Stream(), jitter: seed.Derive("work", i).Stream()}
		if n := i - point.Clients; n < 0 {
			c.thread, c.leadsThread = d.threads[i%threads], i < threads
		} else if c.thread, c.leadsThread = d.threads[threads+n], true; own[n].Resident() {
			c.resident, d.residents = &resident{script: own[n]}, append(d.residents, c)
		} else {
			c.cycle, d.dedicated = newCycle(own[n], point.ReadsInStreams()), append(d.dedicated, c)
		}
		d.all = append(d.all, c)
	}
	d.connections = d.all[:point.Clients]
	return d
}

// Start begins the timed run. Clients start at random within a transaction's time.
func (d *Driver) Start() {
	d.terminals.setStopped(false)
	for _, c := range slices.Concat(d.connections, d.dedicated) {
		d.start(c)
	}
}

func (d *Driver) start(c *connection) {
	d.started++
	c.SetFootprint(d.footprint, d.roundTripWork)
	if t := c.thread; c.leadsThread {
		t.SetFootprint(clientFootprint, clientWork)
		t.PlaceNear(c.Task)
		t.Rest()
		t.StartSteps(0, func() { d.readInbox(t) })
	}
	c.Start(sim.Time(c.jitter.Below(int64(2*d.scripts[0].statements[0].total())+1)), c.serve)
}

// deliver gives a connection's answer to its thread.
func (d *Driver) deliver(_ *cpu.Task, connection, packed int) {
	t, m := d.all[connection].thread, message{connection, answer(packed)}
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
	t.Compute(m.work() + t.Machine.Spec.WakeCall)
	if kind := m.endedKind(); kind >= 0 {
		t.Do(d.finish, m.connection, kind)
	} else {
		t.Do(d.answer, m.connection, 0)
	}
}

func (d *Driver) sendNext(_ *cpu.Task, connection, _ int) { d.all[connection].Notify() }

func (d *Driver) countAndSendNext(t *cpu.Task, connection, kind int) {
	c, now := d.connections[connection], t.Machine.Now()
	d.Completed++
	d.Latencies.add(now - c.began)
	d.ByKind[kind].add(now - c.began)
	c.began = now
	c.Notify()
}

// Pause makes each client stop after its present transaction.
func (d *Driver) Pause() {
	d.pausing = true
	d.terminals.setStopped(true)
	d.rouseResidents()
}

// Paused reports whether all have stopped.
func (d *Driver) Paused() bool { return d.parked == d.started }

// Resume undoes Pause.
func (d *Driver) Resume() {
	d.pausing = false
	d.terminals.setStopped(false)
	for _, c := range d.all {
		if c.parked {
			d.unpark(c)
		}
	}
}

func (d *Driver) unpark(c *connection) {
	c.parked = false
	d.parked--
	c.Notify()
}
