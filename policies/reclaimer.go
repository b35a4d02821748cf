package policies

import "github.com/bufsim/bufsim/model/cpu"

// The background reclaimer was proposed in 2014 and never committed. Its
// source was not found, so its watermarks are a guess at the patch's.

func (s *Strategy) highWater() int { return min(max(s.env.Pool.Size()/200, 5), 2000) }

func (s *Strategy) lowWater() int { return s.highWater() / 5 }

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
