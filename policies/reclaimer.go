package policies

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
)

// The background reclaimer was proposed in 2014 and never committed. Its
// source was not found, so its watermarks are a guess at the patch's.
var (
	highWaterParts = basis.Estimated(200, "the reclaimer fills the freelist with one buffer in so many")
	leastHighWater = basis.Estimated(5, "the fewest buffers that it fills the freelist with")
	mostHighWater  = basis.Estimated(2000, "the most buffers that it fills the freelist with")
	lowWaterParts  = basis.Estimated(5, "it is woken when one in so many of those is left")
)

func (s *Strategy) highWater() int {
	return min(max(s.env.Pool.Size()/highWaterParts, leastHighWater), mostHighWater)
}

func (s *Strategy) lowWater() int { return s.highWater() / lowWaterParts }

// Reclaim runs the clock, and lists the reusable buffers, until the freelist
// is full. It stops early after a while, and reports whether it filled the list.
func (s *Strategy) Reclaim(t *cpu.Task) bool {
	b := &Backend{Task: t}
	for range min(s.env.Pool.Size(), 16*s.highWater()) {
		if t.Sync(); s.free.length >= s.highWater() {
			return true
		}
		id := s.env.Tick(b)
		h := s.env.inspect(t, id)
		reusable := h.Reusable()
		s.env.age(h)
		s.env.leave(t, id)
		if reusable {
			s.OfferBuffer(t, id)
		}
	}
	return false
}
