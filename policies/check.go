package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// Check fails the simulation if the freelist or the policy's lists are broken. With idle,
// which says that all processes are at rest, every buffer must be where it can be found again.
func (s *Strategy) Check(idle bool) {
	s.free.check()
	for _, l := range s.env.lists {
		l.check()
		if !idle || l.ofGhosts {
			continue
		}
		for id, h := range s.env.Pool.Headers() {
			if free := h.Tag == buffer.NoTag && s.free.next[id] != notOnFreelist; !free && l.of(buffer.ID(id)) == unlisted {
				sim.Fail("buffer %d is on none of the policy's lists, so it will never be used again", id)
			}
		}
	}
}

func (f *freelist) check() {
	listed := 0
	for _, next := range f.next {
		if next != notOnFreelist {
			listed++
		}
	}
	id, last := f.oldest, f.newest
	for range f.length {
		if id < 0 {
			sim.Fail("the freelist ends before its length of %d", f.length)
		}
		last, id = id, f.next[id]
	}
	if listed != f.length || listed > 0 && (id != buffer.None || last != f.newest) {
		sim.Fail("the freelist's links do not match its ends and its length of %d", f.length)
	}
}

func (l *lists) check() {
	lengths := make([]int, len(l.ends))
	for _, item := range l.links {
		lengths[item.on]++
	}
	for of := unlisted + 1; int(of) < len(l.ends); of++ {
		length, older := 0, buffer.None
		for id := l.oldest(of); id != buffer.None; older, id = id, l.newer(id) {
			if length++; l.links[id].older != older || l.of(id) != of {
				sim.Fail("the policy's list %d is broken at item %d", of, id)
			}
		}
		if length != l.length(of) || length != lengths[of] || older != l.ends[of].newest {
			sim.Fail("the policy's list %d links %d items, counts %d and should have %d", of, length, l.length(of), lengths[of])
		}
	}
}
