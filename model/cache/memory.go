// Package cache charges for shared memory: it knows which cores hold each
// cache line, and makes tasks wait for lines that others are using.
//
// It holds no data. An action calls Array.Access and, once that returns true,
// changes whatever the line stands for.
package cache

import (
	"math/bits"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Memory is a machine's caches and their coherence protocol.
type Memory struct {
	Machine *cpu.Machine
	// Watch, if set, is told of each delay that an array's item causes.
	Watch func(t *cpu.Task, a *Array, index int, delay sim.Time)

	spec      *settings.Coherence
	random    sim.Random
	lineShift int
	transfer  [distances]sim.Time
	handoff   [distances]sim.Time
	execution [TestThenSwap + 1]sim.Time // on a line that the core owns
	retention [256]sim.Time              // quantiles of an exponential distribution
	requests  []*request                 // by task
	arrays    []*Array
	arbitrate cpu.Action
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

func between(a, b cpu.Place) distance {
	switch {
	case a.Socket != b.Socket:
		return remote
	case a.L3 != b.L3:
		return sameSocket
	case a.Core != b.Core:
		return sameL3
	}
	return sameCore
}

// NewMemory returns the caches of a machine, all cold.
func NewMemory(machine *cpu.Machine) *Memory {
	spec := &machine.Spec.Coherence
	m := &Memory{
		Machine:   machine,
		spec:      spec,
		random:    machine.Seed.Derive("caches", 0).Stream(),
		lineShift: bits.Len64(uint64(spec.LineSize)) - 1,
		transfer:  [distances]sim.Time{0, spec.TransferL3, spec.TransferSocket, spec.TransferRemote},
		execution: [...]sim.Time{Atomic: spec.Atomic, CAS: loadToSwap + spec.Atomic, TestThenSwap: loadToSwap + spec.Atomic},
	}
	for d, transfer := range m.transfer {
		m.handoff[d] = transfer.Times(spec.Handoff)
	}
	for i := range m.retention {
		m.retention[i] = spec.Retention.Times(-exact.Log((float64(i) + 0.5) / float64(len(m.retention))))
	}
	m.arbitrate = m.grantNext
	return m
}

// Transfer returns the time to move a line between two cores.
func (m *Memory) Transfer(from, to cpu.Place) sim.Time { return m.transfer[between(from, to)] }

// AnyNode is the home of memory whose pages are spread over all NUMA nodes.
const AnyNode = -1

// FromNode returns the time for t to read a line from a node's memory. For
// AnyNode it is the mean over the nodes.
func (m *Memory) FromNode(t *cpu.Task, node int) sim.Time {
	machine := m.Machine.Spec
	far := m.spec.MemoryRemote - m.spec.MemoryLocal
	perSocket := max(machine.NUMANodes/machine.Sockets, 1)
	switch {
	case node == AnyNode:
		extra := far*sim.Time(machine.NUMANodes-perSocket) + far/3*sim.Time(perSocket-1)
		return m.spec.MemoryLocal + extra/sim.Time(machine.NUMANodes)
	case node == int(t.Place.Node):
		return m.spec.MemoryLocal
	case node/perSocket == int(t.Place.Node)/perSocket:
		return m.spec.MemoryLocal + far/3
	}
	return m.spec.MemoryRemote
}

// Bulk is a structure too large to follow line by line, whose lines are seldom
// wanted by two cores at once. Only its capacity misses count, as a mean.
type Bulk struct {
	memory *Memory
	cached float64
	// Home, if set, returns the NUMA node of an item.
	Home   func(index int) int
	spread sim.Time
}

// l3Share is the part of a last-level cache that one structure can expect to keep. It is an estimate.
const l3Share = 0.25

// NewBulk returns a structure of a size, read at random.
func (m *Memory) NewBulk(size settings.Bytes) *Bulk {
	b := &Bulk{memory: m, cached: min(1, float64(l3Share*float64(m.spec.L3Size))/float64(max(size, 1)))}
	b.spread = b.mix(m.FromNode(nil, AnyNode))
	return b
}

func (b *Bulk) mix(fromMemory sim.Time) sim.Time {
	return b.memory.spec.L3Latency.Times(b.cached) + fromMemory.Times(1-b.cached)
}

// Latency returns the mean time for t to read one line of an item.
func (b *Bulk) Latency(t *cpu.Task, index int) sim.Time {
	if b.Home == nil {
		return b.spread
	}
	return b.mix(b.memory.FromNode(t, b.Home(index)))
}
