package policies

import "github.com/bufsim/bufsim/model/buffer"

// twoQ is the full version in Johnson and Shasha's "2Q: A Low Overhead High
// Performance Buffer Management Replacement Algorithm" (VLDB 1994). A new page
// passes through a FIFO queue, A1in, where hits do not count. Only if it comes
// back while it is remembered on A1out does it join the LRU list, Am.
type twoQ struct {
	*Env
	resident  *lists
	a1out     ghostQueue
	entrySize int
}

const (
	a1in list = 1
	am   list = 2
)

var (
	twoQEntry  = Option{Name: "entry_share", Default: 0.25, Low: 0, High: 1}
	twoQGhosts = Option{Name: "ghost_share", Default: 0.5, Low: 0, High: 1}
)

var twoQDesign = Design{
	Name:    "2q",
	Summary: "2Q as published: a FIFO entry queue, a ghost queue and an LRU list",
	Options: []Option{twoQEntry, twoQGhosts},
	New: func(e *Env) Policy {
		return &twoQ{e, newLists(e, "2QLists", 2, e.Pool.Size()), newGhostQueue(e, e.share(twoQGhosts)), e.share(twoQEntry)}
	},
}

func (p *twoQ) Hit(b *Backend, id buffer.ID) {
	// A hit on A1in changes nothing, so it need not lock; a stale answer costs only some recency.
	if b.Sync(); p.resident.of(id) == am {
		p.Lock(b)
		p.resident.move(b, id, p.resident.of(id))
		p.Unlock(b)
	}
}

func (p *twoQ) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	p.Lock(b)
	defer p.Unlock(b)
	if p.resident.length(a1in) > p.entrySize {
		return p.resident.claimOldest(p.Env, b, a1in, am)
	}
	return p.resident.claimOldest(p.Env, b, am, a1in)
}

func (p *twoQ) Loaded(b *Backend, id buffer.ID, old, page buffer.Tag) {
	p.Lock(b)
	defer p.Unlock(b)
	p.a1out.admit(b, p.resident, a1in, am, id, old, page)
}
