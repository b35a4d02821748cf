package policies_test

import (
	"strings"
	"testing"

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
