package policies

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// partitionedGuard gives each part of the pool an atomic hand of its own, after
// Tomas Vondra's "Adding basic NUMA awareness" (pgsql-hackers, from 2025).
// Each backend has a home partition. With balancing, a home that is asked for
// more than its fair share passes the excess to those that are asked for less.
type partitionedGuard struct {
	atomicGuard
	perNode int      // partitions on each node, or 0 if nodes do not matter
	balance *balance // nil without balancing
}

type balance struct {
	random *sim.Random
	// requests counts, for each home, the allocations of this interval; earlier those of the last.
	requests, earlier []int64
	fair, shortfall   int64 // in the last interval: one partition's share, and what all lacked of theirs
	interval, passed  int64 // in allocations for each partition, and in all
}

// The proposal rebalances in each round of the background writer, which is
// longer than most simulated runs. Intervals that start short and double reach
// the same steady state within a run's lead-in.
const (
	firstInterval   = 16
	longestInterval = 16384
)

func newPartitionedGuard(e *Env) handGuard {
	count, nodes := len(e.control.hands), e.Locks.Machine.Spec.NUMANodes
	g := &partitionedGuard{atomicGuard: atomicGuard{newSpinningFreelist(e)}}
	random := e.Random("sweep partitions")
	if e.Config.ClockSweepBalance {
		g.balance = &balance{random: random, requests: make([]int64, count), earlier: make([]int64, count), interval: firstInterval}
	}
	if e.Config.SweepsByNode(nodes) {
		g.perNode = count / nodes
	}
	e.checker().Share("the balance of the sweep's partitions", &g.balance)
	return g
}

func (g *partitionedGuard) beginAllocation(b *Backend) {
	g.line.Touch(b.Task, handLock, cache.Load)
	b.partition = g.home(b)
	if g.balance != nil {
		g.line.Touch(b.Task, g.hands[b.partition].line, cache.Atomic) // numRequestedAllocs
		b.Sync()
		b.partition = g.balance.choose(b.partition)
	}
	g.line.Touch(b.Task, g.hands[b.partition].line, cache.Atomic)
}

// Each hand has a spinlock of its own.
func (g *partitionedGuard) lock(t *cpu.Task, h *hand)   { g.spinlock.Acquire(t, g.lockOf(h)) }
func (g *partitionedGuard) unlock(t *cpu.Task, h *hand) { g.spinlock.Release(t, g.lockOf(h)) }

func (g *partitionedGuard) lockOf(h *hand) int {
	if h == nil {
		return g.freelistLock
	}
	return h.line
}

// home goes by the backend's node, if that matters, and then by its number, as the proposal goes by its PID.
func (g *partitionedGuard) home(b *Backend) int {
	node := int(b.Whereabouts().Node)
	if g.perNode == 0 {
		return b.ID % len(g.hands)
	}
	// Numbers are scrambled, because the scheduler deals backends out to nodes in turn.
	return node*g.perNode + int(sim.Mix(uint64(b.ID))%uint64(g.perNode))
}

func (p *balance) choose(home int) int {
	p.requests[home]++
	if p.passed++; p.passed == p.interval*int64(len(p.requests)) {
		p.rebalance()
	}
	if p.earlier[home] <= p.fair || p.random.Below(p.earlier[home]) < p.fair {
		return home
	}
	return p.needy()
}

// needy draws a partition, in proportion to what it lacked of its fair share.
func (p *balance) needy() int {
	draw, i := p.random.Below(p.shortfall), -1
	for draw >= 0 {
		i++
		draw -= max(p.fair-p.earlier[i], 0)
	}
	return i
}

func (p *balance) rebalance() {
	p.fair, p.shortfall = p.interval, 0
	for i, requests := range p.requests {
		p.earlier[i], p.requests[i] = requests, 0
		p.shortfall += max(p.fair-requests, 0)
	}
	p.interval, p.passed = min(2*p.interval, longestInterval), 0
}
