package policies

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/sim"
)

// partitioner chooses the part of the pool in which a backend sweeps, after
// Tomas Vondra's "Adding basic NUMA awareness" (pgsql-hackers, from 2025).
// Each backend has a home partition. With balancing, a home that is asked for
// more than its fair share passes the excess to those that are asked for less.
type partitioner struct {
	control *control
	perNode int // partitions on each node, or 0 if nodes do not matter
	balance bool
	random  *sim.Random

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

func newPartitioner(e *Env) *partitioner {
	count, nodes := len(e.control.hands), e.Locks.Machine.Spec.NUMANodes
	p := &partitioner{
		control: &e.control, balance: e.Config.ClockSweepBalance, random: e.Random("sweep partitions"),
		requests: make([]int64, count), earlier: make([]int64, count), interval: firstInterval,
	}
	if e.Config.SweepsByNode(nodes) {
		p.perNode = count / nodes
	}
	return p
}

// home goes by the backend's node, if that matters, and then by its number, as the proposal goes by its PID.
func (p *partitioner) home(b *Backend) int {
	if p.perNode == 0 {
		return b.ID % len(p.requests)
	}
	// Numbers are scrambled, because the scheduler deals backends out to nodes in turn.
	return int(b.Place.Node)*p.perNode + int(sim.Mix(uint64(b.ID))%uint64(p.perNode))
}

func (p *partitioner) choose(b *Backend) int {
	b.Sync() // to see where b runs now
	home := p.home(b)
	if !p.balance {
		return home
	}
	p.control.line.Touch(b.Task, p.control.hands[home].line, cache.Atomic) // numRequestedAllocs
	b.Sync()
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
func (p *partitioner) needy() int {
	draw, i := p.random.Below(p.shortfall), -1
	for draw >= 0 {
		i++
		draw -= max(p.fair-p.earlier[i], 0)
	}
	return i
}

func (p *partitioner) rebalance() {
	p.fair, p.shortfall = p.interval, 0
	for i, requests := range p.requests {
		p.earlier[i], p.requests[i] = requests, 0
		p.shortfall += max(p.fair-requests, 0)
	}
	p.interval, p.passed = min(2*p.interval, longestInterval), 0
}
