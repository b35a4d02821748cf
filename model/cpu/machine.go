// Package cpu runs tasks on sockets, cores and hardware threads, under a
// scheduler like Linux's CFS.
//
// A task's program is straight-line Go that queues steps: some private work,
// then an action on shared state. The event loop runs all tasks' steps in time
// order, and resumes a program only when it has asked, by Sync, to see the outcome.
//
// # Left out of the processors and the kernel
//
//   - Linux has a run queue for each CPU, and searches only some CPUs for an idle one. Here no task waits while a CPU of its cache is
//     idle, and one that was pre-empted is taken to have stayed on its core.
//   - Linux may pull a woken task to its waker's cache. Here a task changes cache only at the tick, so pin_backends gains less than it
//     may in practice.
//   - Linux chooses an idle state from a CPU's last eight rests, and the model from the length of the present one.
//   - The O(1) scheduler and HP-UX get the rules of CFS, with other constants.
//   - The clock falls with load, but no governor ramps it up after a rest. There is no CPU quota, and all cores are of one kind.
//   - There are no page faults, interrupts or timer slack, and a hypervisor steals no time.
//   - The only locks inside the kernel are those of the semaphores and of a file's inode. The page cache, lseek, sockets and memory
//     allocation never contend.
package cpu

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/sim"
)

// Machine is the processors and the tasks that run on them.
type Machine struct {
	sim.Loop
	Spec *settings.Machine
	Seed sim.Seed
	Ledger
	// Checker, if it is set before anything is built on the machine, makes a program fail when it
	// touches shared state with steps still queued. Tests and the soak set it.
	Checker *syncheck.Checker

	tasks   []*Task
	cores   []core
	domains []domain
	sockets []socket
	tick    sim.Timer
	ticking bool
	walks   sim.Random
}

// Place is where a core lies.
type Place struct{ Core, L3, Node, Socket int16 }

// thread is a hardware thread: what the operating system calls a CPU.
type thread struct {
	core *core
	task *Task // nil when idle
	last *Task // the task whose data fills its share of the core's caches
	// woken is the tasks that wait for this thread alone, oldest first.
	woken []*Task
}

type core struct {
	Place
	domain   *domain
	socket   *socket
	threads  []thread
	busy     int
	lastUsed sim.Time
	pace     pace
}

type socket struct {
	cores     []core
	paces     []pace // by the number of a core's busy threads, at the present clock
	nextClock sim.Time
	busy      int // threads
	idleSince sim.Time
}

// NewMachine returns an idle machine.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func NewMachine(spec *settings.Machine, seed sim.Seed) *Machine {
	m := &Machine{Spec: spec, Seed: seed, Ledger: newLedger(), walks: seed.Derive("page walks", 0).Stream()}
	m.tick = m.NewTimer(sim.HandlerFunc(m.onTick))
	m.cores = make([]core, spec.Cores)
	m.sockets = make([]socket, spec.Sockets)
	perSocket := spec.Cores / spec.Sockets
	domainsPerSocket := (perSocket + spec.CoresPerL3 - 1) / spec.CoresPerL3
	m.domains = make([]domain, spec.Sockets*domainsPerSocket)
	for i := range m.cores {
		socket := min(i/perSocket, spec.Sockets-1)
		l3 := socket*domainsPerSocket + min((i-socket*perSocket)/spec.CoresPerL3, domainsPerSocket-1)
		c := &m.cores[i]
		*c = core{
			Place:    Place{Core: int16(i), L3: int16(l3), Node: int16(i * spec.NUMANodes / spec.Cores), Socket: int16(socket)},
			domain:   &m.domains[l3],
			socket:   &m.sockets[socket],
			threads:  make([]thread, spec.ThreadsPerCore),
			lastUsed: -clockPeriod,
		}
		for j := range c.threads {
			c.threads[j].core = c
		}
		c.domain.cores = m.cores[i-len(c.domain.cores) : i+1]
		c.domain.idle += len(c.threads)
		c.socket.cores = m.cores[i-len(c.socket.cores) : i+1]
	}
	return m
}

// Tasks returns the tasks, in the order of their IDs.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Machine) Tasks() []*Task { return m.tasks }

// Close frees the tasks' programs.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Machine) Close() {
	for _, t := range m.tasks {
		if t.program != nil {
			t.program.Kill()
		}
	}
}
