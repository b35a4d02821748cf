package buffer

import "github.com/bufsim/bufsim/sim"

// Check fails the simulation if the mapping table and the headers disagree, or a header
// is senseless. With idle, which says that all processes are at rest, no buffer may be in use.
func (m *Table) Check(idle bool) {
	tagged := 0
	for id, h := range m.pool.headers {
		switch {
		case h.Tag == NoTag && h.Flags != 0:
			sim.Fail("buffer %d is empty, but has the flags %05b", id, h.Flags)
		case h.Tag != NoTag && m.Peek(h.Tag) != ID(id):
			sim.Fail("buffer %d holds a page that the mapping table puts in buffer %d", id, m.Peek(h.Tag))
		case h.Flags&(Valid|Dirty) == Dirty:
			sim.Fail("buffer %d is dirty, but has not been read", id)
		case h.Flags&IOInProgress != 0 && h.Pins == 0:
			sim.Fail("buffer %d has I/O in progress, but no pin", id)
		case int(h.Usage) > m.pool.config.MaxUsageCount:
			sim.Fail("buffer %d has a usage count of %d", id, h.Usage)
		case idle && h.Pins > 0:
			sim.Fail("buffer %d has %d pins, though all processes are at rest", id, h.Pins)
		case idle && h.Tag != NoTag && h.Flags&Valid == 0:
			sim.Fail("buffer %d was given a page that nobody has read", id)
		}
		if h.Tag != NoTag {
			tagged++
		}
	}
	entries := -len(m.evicted)
	for _, s := range m.index {
		entries += int(min(s.next, 1))
	}
	if entries != tagged {
		sim.Fail("the mapping table has %d entries for %d pages", entries, tagged)
	}
}
