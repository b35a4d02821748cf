package policies_test

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/sim"
)

const (
	batched    = "postgres.clock_sweep_batch=8"
	inFour     = "postgres.clock_sweep_partitions=4"
	byNode     = "postgres.clock_sweep_partitions=numa-nodes"
	unbalanced = "postgres.clock_sweep_balance=false"
	noFreelist = "postgres.release=19"
)

func TestProposalsSurviveManyBackends(t *testing.T) {
	for _, changes := range [][]string{
		{batched}, {inFour}, {byNode, noFreelist}, {inFour, unbalanced, noFreelist}, {inFour, batched, noFreelist},
		{"postgres.clock_sweep_partitions=7", "postgres.clock_sweep_batch=1024"},
	} {
		survivesManyBackends(t, changes)
	}
}

func TestOneBackendsBatchesKeepTheSweepsOrder(t *testing.T) {
	plain, batches := newServer(t), newServer(t, batched)
	if !slices.Equal(plain.choices(plain.alone, 1), batches.choices(batches.alone, 1)) {
		t.Error("the victims differ")
	}
}

// missAlways reads pages that nobody has asked for, and counts those that land in each quarter of the pool.
func (s *server) missAlways(b *bufmgr.Backend, misses int64) (quarters [4]int64) {
	for i := range misses {
		quarters[s.touch(b, int64(b.ID)<<20+i)*4/poolSize]++
	}
	return quarters
}

func TestProposalsRelieveTheHandsLine(t *testing.T) {
	stall := func(changes ...string) sim.Time {
		s := newServer(t, append(changes, noFreelist)...)
		s.run(backends, func(b *bufmgr.Backend, _ *sim.Random) { s.missAlways(b, 200) })
		return s.Machine.TakeTimes()["Stall:BufferStrategy"]
	}
	plain := stall()
	for _, changes := range [][]string{{batched}, {byNode, unbalanced}} {
		if got := stall(changes...); got > plain*3/4 {
			t.Errorf("%s: backends stall for %v, and for %v without it", changes, got, plain)
		}
	}
}

func TestBackendsSweepTheirOwnNode(t *testing.T) {
	s := newServer(t, inFour, "postgres.buffer_placement=partitioned", unbalanced, noFreelist)
	s.run(4, func(b *bufmgr.Backend, _ *sim.Random) {
		quarters := s.missAlways(b, 100)
		if node := b.Place.Node; quarters[2*node]+quarters[2*node+1] != 100 {
			t.Errorf("a backend on node %d used the pool's quarters %v", node, quarters)
		}
	})
}

func TestBalancingSpreadsOneBackendOverThePool(t *testing.T) {
	const misses = 8000
	s := newServer(t, inFour, noFreelist)
	for _, got := range s.missAlways(s.alone, misses) {
		simtest.Near(t, "the misses in a partition", got, misses/4, 0.08)
	}
	s = newServer(t, inFour, unbalanced, noFreelist)
	if got := s.missAlways(s.alone, misses); got != [4]int64{misses} {
		t.Errorf("without balancing the partitions have %v misses", got)
	}
}

func TestBalancingLeavesEvenLoadAtHome(t *testing.T) {
	const misses = 2000
	s := newServer(t, byNode, noFreelist)
	s.run(2, func(b *bufmgr.Backend, _ *sim.Random) {
		quarters := s.missAlways(b, misses)
		simtest.Near(t, "the misses at home", quarters[2*b.Place.Node]+quarters[2*b.Place.Node+1], misses, 0.03)
	})
}
