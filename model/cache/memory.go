// Package cache charges for shared memory: it knows which cores hold each
// cache line, and makes tasks wait for lines that others are using.
//
// It holds no data. An action calls Array.Access and, once that returns true,
// changes whatever the line stands for.
//
// # Left out of the cache lines
//
//   - Shared lines never drop out of a private cache. There are no prefetchers or store buffers, and memory has no limit on its
//     bandwidth, so many cached scans, or a pool on one node, look better than they are.
//   - A page that another core has just changed costs its reader no transfers, since charging for them improves no published point.
//   - All other sockets are equally far, and there are no links between them. One hot line cannot fill a link.
//   - A directory in memory is charged only to scans of an array. That this is what makes snapshots so dear on Skylake is a hypothesis,
//     which fits one curve.
//   - A compare-and-swap fails after any write to its line, even to another word, and never if it starts on an idle line. Its loop
//     cannot be pre-empted, and notices a lock bit only when the swap is done.
//   - Atomics always move the line to the core, although ARM processors can also run them at the shared cache.
package cache

import (
	"math/bits"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Memory is a machine's caches and their coherence protocol.
type Memory struct {
	Machine *cpu.Machine
	// Watch, if set, is told of each delay that an array's item causes.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Watch func(t *cpu.Task, a *Array, index int, delay sim.Time)

	// PageSize is that of shared memory's mapping. Set it before making anything large.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	PageSize settings.Bytes

	spec      *settings.Coherence
	random    sim.Random
	lineShift int
	transfer  [distances]sim.Time
	handoff   [distances]sim.Time
	reread    [distances]sim.Time
	execution [TestThenSwap + 1]sim.Time // on a line that the core owns
	retention [256]sim.Time              // quantiles of an exponential distribution
	requests  []*request                 // by task
	arrays    []*Array
	draw      uint64 // the state of drawRetention

	onFree, onSwap cpu.Action
}

// distance is how far apart two cores are.
type distance uint8

const (
	sameCore distance = iota
	sameL3
	sameSocket
	remote
	distances
)

// between counts the levels at which two places differ. Branches would be mispredicted.
func between(a, b cpu.Place) distance {
	return differ(a.Core, b.Core) + differ(a.L3, b.L3) + differ(a.Socket, b.Socket)
}

func differ(a, b int16) (d distance) {
	if a != b {
		d = 1
	}
	return d
}

// NewMemory returns the caches of a machine, all cold.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func NewMemory(machine *cpu.Machine) *Memory {
	spec := &machine.Spec.Coherence
	m := &Memory{
		Machine:   machine,
		spec:      spec,
		PageSize:  machine.Spec.OSPageSize,
		random:    machine.Seed.Derive("caches", 0).Stream(),
		lineShift: bits.Len64(uint64(spec.LineSize)) - 1,
		transfer:  [distances]sim.Time{0, spec.TransferL3, spec.TransferSocket, spec.TransferRemote},
		execution: [...]sim.Time{Atomic: spec.Atomic, CAS: loadToSwap + spec.Atomic, TestThenSwap: loadToSwap + spec.Atomic},
	}
	for d, transfer := range m.transfer {
		m.handoff[d], m.reread[d] = transfer.Times(spec.Handoff), transfer.Times(spec.Reread)
	}
	if spec.Directory {
		m.reread[remote] += spec.MemoryRemote + spec.MemoryLocal // the reader asks the line's home, which then rewrites its record
	}
	for i := range m.retention {
		m.retention[i] = spec.Retention.Times(-exact.Log((float64(i) + 0.5) / float64(len(m.retention))))
	}
	m.onFree, m.onSwap, m.draw = m.grantNext, m.trySwap, m.random.Uint64()
	return m
}

// drawRetention needs only eight random bits, so it takes the top of a plain linear congruential generator.
func (m *Memory) drawRetention() sim.Time {
	m.draw = m.draw*6364136223846793005 + 1442695040888963407 // Knuth's
	return m.retention[m.draw>>56]
}

// Transfer returns the time to move a line between two cores.
func (m *Memory) Transfer(from, to cpu.Place) sim.Time { return m.transfer[between(from, to)] }

// anyNode is the home of memory whose pages are spread over all NUMA nodes.
const anyNode = -1

var nearNodeParts = basis.Estimated(3, "another node of the same socket adds one part in so many of what another socket adds to memory's latency")

// fromNode returns the time for t to read a line from a node's memory. For
// anyNode it is the mean over the nodes.
func (m *Memory) fromNode(t *cpu.Task, node int) sim.Time {
	machine := m.Machine.Spec
	far := m.spec.MemoryRemote - m.spec.MemoryLocal
	near := far / sim.Time(nearNodeParts)
	perSocket := max(machine.NUMANodes/machine.Sockets, 1)
	switch {
	case node == anyNode:
		extra := far*sim.Time(machine.NUMANodes-perSocket) + near*sim.Time(perSocket-1)
		return m.spec.MemoryLocal + extra/sim.Time(machine.NUMANodes)
	case node == int(t.Place.Node):
		return m.spec.MemoryLocal
	case node/perSocket == int(t.Place.Node)/perSocket:
		return m.spec.MemoryLocal + near
	}
	return m.spec.MemoryRemote
}
