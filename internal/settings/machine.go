package settings

import (
	"slices"

	"github.com/bufsim/bufsim/sim"
)

// Machine describes the hardware and its operating system.
type Machine struct {
	Preset string `key:"preset" help:"Bundled machine that supplies every other key of this table."`

	Architecture   Architecture `key:"architecture" choices:"x86-64|x86-32|power|ia64|arm64" help:"Instruction set; it selects PostgreSQL's spinlock code."`
	Sockets        int          `key:"sockets" range:"1..64" help:"Processor sockets. Changing it alone scales cores and numa_nodes with it."`
	NUMANodes      int          `key:"numa_nodes" range:"1..64" help:"NUMA nodes in all."`
	Cores          int          `key:"cores" range:"1..2048" help:"Cores in all."`
	CoresPerL3     int          `key:"cores_per_l3" range:"1..2048" help:"Cores that share one last-level cache."`
	ThreadsPerCore int          `key:"threads_per_core" range:"1..8" help:"Hardware threads of each core."`
	RAM            Bytes        `key:"ram" range:"64MB..64TB" help:"Main memory."`

	Speed         float64   `key:"speed" range:"0.01..100" help:"Speed of one thread on an idle machine; 1 is a 3 GHz Broadwell core."`
	LoadedClock   float64   `key:"loaded_clock" range:"0.1..1" help:"Clock with every core of a socket in use, as a share of the idle machine's."`
	LoadedCores   int       `key:"loaded_cores" range:"1..2048" help:"Cores in use from which a socket runs at loaded_clock; all of them, if it has fewer."`
	SMTThroughput []float64 `key:"smt_throughput" range:"0.5..8" help:"Throughput of a core with 1, 2, 3, ... busy threads; the last figure holds for more."`

	Without []Mechanism `key:"without" choices:"guarded-fields|wait-queue-lines|lock-entry-lines|freelist-lines|cold-holders|uneven-walks|cold-caches|load-balancer|page-copy" help:"Mechanisms of the model to leave out, to see what a result owes to them."`

	Coherence
	Scheduler
	Kernel
	Storage
}

// Threads returns the number of hardware threads.
func (m *Machine) Threads() int { return m.Cores * m.ThreadsPerCore }

// Mechanism is a part of the model that has no constant of its own to turn it off.
type Mechanism string

// The mechanisms that a machine can be without.
const (
	GuardedFields  Mechanism = "guarded-fields"
	WaitQueueLines Mechanism = "wait-queue-lines"
	LockEntryLines Mechanism = "lock-entry-lines"
	FreelistLines  Mechanism = "freelist-lines"
	ColdHolders    Mechanism = "cold-holders"
	UnevenWalks    Mechanism = "uneven-walks"
	ColdCaches     Mechanism = "cold-caches"
	LoadBalancer   Mechanism = "load-balancer"
	PageCopy       Mechanism = "page-copy"
)

// Has reports whether a mechanism is simulated.
func (m *Machine) Has(mechanism Mechanism) bool { return !slices.Contains(m.Without, mechanism) }

// Architecture is an instruction set.
type Architecture string

// Coherence holds the costs of caches, memory and atomic instructions.
type Coherence struct {
	LineSize     Bytes    `key:"line_size" unit:"B" range:"32B..256B" help:"Size of a cache line."`
	L2Size       Bytes    `key:"l2_size" range:"16kB..1GB" help:"Size of one core's private cache."`
	L3Size       Bytes    `key:"l3_size" range:"256kB..4GB" help:"Size of one last-level cache."`
	L3Latency    sim.Time `key:"l3_latency" range:"0ns..10us" help:"Read of a clean line from the core's own last-level cache."`
	MemoryLocal  sim.Time `key:"memory_local" range:"0ns..10us" help:"Read from the core's own NUMA node."`
	MemoryRemote sim.Time `key:"memory_remote" range:"0ns..10us" help:"Read from another socket's memory; another node of the same socket lies a third of the way."`
	TLBMiss      sim.Time `key:"tlb_miss" range:"0ns..10us" help:"Finding an address in the page tables, which huge pages mostly avoid."`
	CopyOverlap  int      `key:"copy_overlap" range:"1..1000" help:"Lines that are under way at once when a core copies a page from the page cache."`

	TransferL3     sim.Time `key:"transfer_l3" range:"1ns..10us" help:"Moving a line between cores that share a last-level cache."`
	TransferSocket sim.Time `key:"transfer_socket" range:"1ns..10us" help:"Moving a line between last-level caches of one socket."`
	TransferRemote sim.Time `key:"transfer_remote" range:"1ns..10us" help:"Moving a line between sockets."`
	Handoff        float64  `key:"handoff" range:"0.05..2" help:"Share of a transfer that is left for a request already queued when the line comes free."`
	Retention      sim.Time `key:"retention" range:"0ns..10us" help:"Mean time for which a core keeps a line that it has just won."`
	NearWindow     int      `key:"near_window" range:"1..256" help:"Among this many oldest requests for a line the nearest goes first."`
	QueueCost      sim.Time `key:"queue_cost" range:"0ns..10us" help:"Time that each core still waiting for a line adds to a change of its owner."`
	CopyGap        sim.Time `key:"copy_gap" range:"0ns..10us" help:"Time that a line is occupied by handing one more core a read-only copy."`
	Reread         float64  `key:"reread" range:"0.1..20" help:"Transfers for which a line is occupied by each core that scans it again after a write, as snapshots do."`
	Directory      bool     `key:"directory_in_memory" help:"Memory records which sockets hold a line, so scanning one that another socket wrote also reads and rewrites that record."`
	Migratory      bool     `key:"migratory_lines" help:"Reading a line that another core has just changed takes it over, so a compare-and-swap needs one transfer and not two."`

	Atomic       sim.Time `key:"atomic" range:"0.1ns..10us" help:"Atomic instruction on a line that the core owns, with its barriers."`
	Reservations bool     `key:"reservations" help:"Atomics are load-reserve and store-conditional loops, as on POWER."`
	Pause        sim.Time `key:"pause" range:"0ns..10us" help:"The instruction that spin loops pause with."`
}

// Scheduler holds the operating system's rules and costs.
type Scheduler struct {
	Tick              sim.Time `key:"tick" range:"100us..100ms" help:"Timer tick, at which slices end and run queues are balanced."`
	SchedulerPeriod   sim.Time `key:"scheduler_period" range:"100us..10s" help:"Period that a CPU's runnable tasks divide into slices."`
	MinSlice          sim.Time `key:"min_slice" range:"100us..10s" help:"Shortest time slice."`
	WakeupGranularity sim.Time `key:"wakeup_granularity" range:"0ns..10s" help:"A woken task pre-empts one that has had this much more CPU time."`
	RunToParity       bool     `key:"run_to_parity" help:"A woken task pre-empts nobody, and waits for its own CPU if none is idle, as under EEVDF from Linux 6.6."`
	WakeCall          sim.Time `key:"wake_call" range:"0ns..1ms" help:"System call that wakes a process, for the caller."`
	WakeLatency       sim.Time `key:"wake_latency" range:"0ns..1ms" help:"From a wake-up until an idle CPU starts the task."`
	ContextSwitch     sim.Time `key:"context_switch" range:"0ns..1ms" help:"Starting a task on a CPU."`
	CacheRefill       sim.Time `key:"cache_refill" range:"0ns..1ms" help:"Reloading a task's code, stack and TLB entries after another task has used its CPU, or on another CPU."`
	SemaphoreSetLock  bool     `key:"semaphore_set_lock" help:"One kernel lock serves each set of 16 System V semaphores, as before Linux 3.10."`
}

// Kernel holds what depends on the kernel's era, on idle states and on a hypervisor.
type Kernel struct {
	Linux   LinuxRelease `key:"kernel" help:"Linux release, such as 3.10; its era supplies the scheduler's rules and the costs of system calls."`
	Virtual bool         `key:"virtual" help:"The kernel is a guest, so waking an idle CPU goes through the hypervisor."`

	IdleExit      sim.Time `key:"idle_exit" range:"0ns..10ms" help:"Leaving the deepest idle state, on top of wake_latency; a socket that was wholly idle takes as long again."`
	IdleResidency sim.Time `key:"idle_residency" range:"1us..1s" help:"Rest for which a core goes into its deepest state half the time."`
	Migration     sim.Time `key:"migration" range:"0ns..1ms" help:"Finding another core for a woken task, and moving its kernel state there."`
	GuestWake     sim.Time `key:"guest_wake" range:"0ns..1ms" help:"What the hypervisor adds to wake_latency in a guest."`

	SleepsEndAtTick bool     `key:"sleeps_end_at_tick" help:"A spinner's sleep lasts until a timer tick, as before high-resolution timers."`
	ReadCall        sim.Time `key:"read_call" range:"0ns..1ms" help:"System call that finds a page in the page cache, without copying it."`
}
