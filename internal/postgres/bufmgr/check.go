package bufmgr

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Check fails the simulation if the pool's state is unsound. With idle, which
// says that all processes are at rest, nothing may be pinned or awaited.
func (m *Manager) Check(idle bool) {
	m.Table.Check(idle)
	m.Strategy.Check(idle)
	if idle && len(m.sleepers) > 0 {
		sim.Fail("%s still waits for I/O on buffer %d", m.sleepers[0].task.Name, m.sleepers[0].on)
	}
	for id, h := range m.Pool.Headers() {
		if h.Pins == 0 && h.Flags&buffer.Dirty == 0 && m.needsWALFlush(buffer.ID(id)) {
			sim.Fail("buffer %d counts as clean, but its WAL is not flushed", id)
		}
	}
}

// protocol checks the rules of the buffer manager's README as each step happens.
// It adds steps, so it is nil, and its methods do nothing, unless CheckProtocol is called.
type protocol struct {
	m                 *Manager
	holdsPage, pinned cpu.Action
}

// CheckProtocol makes a breach of the locking and pinning rules fail the simulation.
func (m *Manager) CheckProtocol() {
	p := &protocol{m: m}
	p.pinned = func(t *cpu.Task, id, _ int) {
		if m.Pool.Headers()[id].Pins == 0 {
			sim.Fail("%s used buffer %d without a pin", t.Name, id)
		}
	}
	p.holdsPage = func(t *cpu.Task, id, tag int) {
		if p.pinned(t, id, 0); m.Pool.Headers()[id].Tag != buffer.Tag(tag) {
			sim.Fail("%s was given buffer %d, which holds another page than it asked for", t.Name, id)
		}
	}
	m.protocol = p
}

func (p *protocol) found(b *Backend, id buffer.ID, tag buffer.Tag) {
	if p != nil {
		b.DoAtOnce(p.holdsPage, int(id), int(tag))
	}
}

func (p *protocol) unlocking(b *Backend, id buffer.ID) {
	if p != nil {
		b.DoAtOnce(p.pinned, int(id), 0)
	}
}

func (p *protocol) logging(b *Backend, id buffer.ID) {
	if p != nil && !b.Untimed && !p.m.content.HeldAlone(b.Task, int(id)) {
		sim.Fail("%s changed the page in buffer %d without having its content lock to itself", b.Name, id)
	}
}

func (p *protocol) retagging(b *Backend, id buffer.ID, tag buffer.Tag) {
	if p == nil || b.Untimed {
		return
	}
	m := p.m
	for _, page := range []buffer.Tag{m.Pool.Headers()[id].Tag, tag} {
		if page == buffer.NoTag {
			continue
		}
		if locks, i := m.mapping.lockOf(b, page); !locks.HeldAlone(b.Task, i) {
			sim.Fail("%s changed the tag of buffer %d without having %s %d to itself", b.Name, id, locks.Name, i)
		}
	}
}
