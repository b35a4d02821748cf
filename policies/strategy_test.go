package policies_test

import (
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/sim"
)

func TestEmptyBuffersAreNotVictimsFromTheFreelist(t *testing.T) {
	s := newServer(t, "postgres.release=15")
	for page := range int64(poolSize) {
		s.touch(s.alone, page)
	}
	if s.Strategy.Allocations != poolSize || s.Strategy.FromFreelist != 0 {
		t.Errorf("filling the pool made %d allocations, with %d victims from the freelist", s.Strategy.Allocations, s.Strategy.FromFreelist)
	}
	s.Pool.Headers()[7].Usage = 0
	s.Strategy.OfferBuffer(s.alone.Task, 7)
	if id := s.touch(s.alone, poolSize); id != 7 || s.Strategy.FromFreelist != 1 {
		t.Errorf("the next miss took buffer %d, and %d victims were from the freelist", id, s.Strategy.FromFreelist)
	}
}

// stubborn waits for one buffer, however long that is pinned.
type stubborn struct {
	policies.Policy
	env *policies.Env
}

func (p stubborn) Victim(b *policies.Backend, _ buffer.Tag) buffer.ID {
	for {
		if p.env.Claim(b, 0) {
			return 0
		}
	}
}

func TestAnEndlessUntimedSearchIsAFault(t *testing.T) {
	s := newServer(t, "postgres.release=19")
	s.Strategy.Policy = stubborn{s.Strategy.Policy, &policies.Env{Pool: s.Pool, Config: s.Config}}
	for page := range int64(2000 * poolSize) { // searches that end do not add up
		s.touch(s.alone, page)
	}
	s.read(s.alone, 0, nil)
	if err := sim.Catch(func() { s.read(s.alone, 1, nil) }); err == nil || !strings.Contains(err.Error(), "livelock") {
		t.Errorf("got %v, want a livelock", err)
	}
}

func TestEveryGuardOfTheHandSurvivesManyBackends(t *testing.T) {
	for name, changes := range map[string][]string{
		"under the global lock": {"postgres.release=8.0", "postgres.policy=clock-sweep"},
		"lwlock":                {"postgres.release=9.4"},
		"spinlock":              {"postgres.release=9.4", "postgres.clock_hand=spinlock"},
		"atomic, in batches":    {"postgres.release=18", "postgres.clock_sweep_batch=4"},
		"partitioned":           {"postgres.release=18", "postgres.clock_sweep_partitions=2"},
	} {
		t.Run(name, func(t *testing.T) {
			survivesManyBackends(t, changes)
			s := newServer(t, changes...)
			var allocations int64
			s.run(backends, func(b *bufmgr.Backend, random *sim.Random) {
				s.mixedWork(b, random)
				for partition := range s.Strategy.Partitions() {
					_, taken := s.Strategy.SyncStart(b.Task, partition)
					allocations += taken
				}
			})
			if allocations != s.Strategy.Allocations {
				t.Errorf("SyncStart handed over %d of %d allocations", allocations, s.Strategy.Allocations)
			}
		})
	}
}

func TestAListedBufferThatHasBeenUsedAgainIsPassedOver(t *testing.T) {
	s := newServer(t, "postgres.release=9.4", "postgres.clock_hand=spinlock", "postgres.freelist=reclaimer")
	for page := range int64(poolSize) {
		s.touch(s.alone, page)
	}
	s.run(1, func(b *bufmgr.Backend, _ *sim.Random) {
		s.touch(b, poolSize-1) // leaves steps queued
		for !s.Strategy.Reclaim(b.Task) {
		}
		s.touch(b, 0) // the first that was listed
		if id := s.touch(b, poolSize); id != 1 || s.Strategy.FromFreelist != 1 {
			t.Errorf("the miss took buffer %d, and %d victims were from the freelist", id, s.Strategy.FromFreelist)
		}
	})
}
