package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// sieve is from Zhang, Yang, Yue, Vigfusson and Rashmi, "SIEVE is Simpler than
// LRU" (NSDI 2024). It is a clock whose new pages join the end of a queue
// instead of taking the victim's place, so the hand soon reaches them and
// seldom revisits old survivors. A hit sets a bit; only a miss takes the lock.
type sieve struct {
	*Env
	queue   *lists
	visited *Counters
	hand    buffer.ID // None stands for the oldest
}

const byArrival list = 1

var sieveDesign = Design{
	Name:    "sieve",
	Summary: "SIEVE: a queue of pages, and a hand that leaves the visited ones in place",
	New:     newSieve,
}

func newSieve(e *Env) Policy {
	p := &sieve{e, newLists(e, "SieveQueue", 1, e.Pool.Size()), NewCounters(e, 1), buffer.None}
	sim.Keep(e.State, &p.hand)
	return p
}

func (p *sieve) Hit(b *Backend, id buffer.ID) { p.visited.Raise(b, id) }

func (p *sieve) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	p.Lock(b)
	defer p.Unlock(b)
	for pinned := 0; pinned < p.queue.length(byArrival); {
		id := p.hand
		if id == buffer.None {
			id = p.queue.oldest(byArrival)
		}
		p.hand = p.queue.newer(id)
		switch {
		case p.visited.Lower(b, id):
			pinned = 0
		case p.Claim(b, id):
			p.queue.move(b, id, byArrival) // now, so that a miss takes the lock only once
			return id
		default:
			pinned++
		}
	}
	return AllPinned()
}

func (p *sieve) Loaded(b *Backend, id buffer.ID, _, _ buffer.Tag) {
	p.visited.Clear(b, id)
	if b.Sync(); p.queue.of(id) == unlisted {
		p.Lock(b)
		p.queue.move(b, id, byArrival)
		p.Unlock(b)
	}
}
