package policies

import "github.com/bufsim/bufsim/model/buffer"

// lru evicts the page that was used longest ago. Every hit moves its buffer in
// one list, under one lock. PostgreSQL 7.4 moved it at the last unpin instead,
// which gives nearly the same order.
type lru struct {
	*Env
	lists *lists
}

const byRecency list = 1

var lruDesign = Design{
	Name:    "lru",
	Summary: "Least recently used, as in PostgreSQL 7.4",
	New:     func(e *Env) Policy { return &lru{e, newLists(e, "LRUList", 1, e.Pool.Size())} },
}

func (p *lru) Hit(b *Backend, id buffer.ID) {
	p.Lock(b)
	p.lists.move(b, id, byRecency)
	p.Unlock(b)
}

func (p *lru) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	p.Lock(b)
	defer p.Unlock(b)
	return p.lists.claimOldest(p.Env, b, byRecency)
}

func (p *lru) Loaded(b *Backend, id buffer.ID, _, _ buffer.Tag) { p.Hit(b, id) }
