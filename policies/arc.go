package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// arc is from Megiddo and Modha, "ARC: A Self-Tuning, Low Overhead Replacement
// Cache" (FAST 2003). Pages seen once are on an LRU list T1, the others on T2.
// Each has a list of ghosts, B1 and B2, and a ghost that comes back moves the
// target size of T1 in its own list's favour. Every hit takes the lock.
type arc struct {
	*Env
	resident *lists
	ghosts   *ghosts
	target   float64
}

// The lists of ARC. Among ghosts the same names stand for B1 and B2.
const (
	seenOnce  list = 1
	seenAgain list = 2
)

var arcDesign = Design{
	Name:    "arc",
	Summary: "ARC as published: recency and frequency lists, balanced by their ghosts",
	New:     newARC,
}

func newARC(e *Env) Policy {
	p := &arc{Env: e, resident: newLists(e, "ARCLists", 2, e.Pool.Size()), ghosts: newGhosts(e, 2, e.Pool.Size()+1)}
	sim.Keep(e.State, &p.target)
	return p
}

func (p *arc) Hit(b *Backend, id buffer.ID) {
	p.Lock(b)
	p.resident.move(b, id, seenAgain)
	p.Unlock(b)
}

// adapted returns the target after a miss whose page is on a list of ghosts, or on none.
func (p *arc) adapted(ghost list) float64 {
	b1, b2 := float64(p.ghosts.length(seenOnce)), float64(p.ghosts.length(seenAgain))
	switch ghost {
	case seenOnce:
		return min(p.target+max(b2/b1, 1), float64(p.Pool.Size()))
	case seenAgain:
		return max(p.target-max(b1/b2, 1), 0)
	}
	return p.target
}

// Victim is the paper's REPLACE. It leaves the target alone, as one miss may need several victims.
func (p *arc) Victim(b *Backend, page buffer.Tag) buffer.ID {
	p.Lock(b)
	defer p.Unlock(b)
	ghost := p.ghosts.find(page)
	if t1, target := float64(p.resident.length(seenOnce)), p.adapted(ghost); t1 > target || t1 == target && ghost == seenAgain {
		return p.resident.claimOldest(p.Env, b, seenOnce, seenAgain)
	}
	return p.resident.claimOldest(p.Env, b, seenAgain, seenOnce)
}

func (p *arc) Loaded(b *Backend, id buffer.ID, old, page buffer.Tag) {
	p.Lock(b)
	defer p.Unlock(b)
	to := seenOnce
	if ghost := p.ghosts.find(page); ghost != unlisted {
		to, p.target = seenAgain, p.adapted(ghost)
		p.ghosts.forget(b, page)
	}
	if from := p.resident.of(id); old != buffer.NoTag && from != unlisted {
		p.ghosts.add(b, old, from)
	}
	p.resident.move(b, id, to)

	// T1 and B1 together hold at most a pool's worth of pages, and so do B1 and B2.
	if p.resident.length(seenOnce)+p.ghosts.length(seenOnce) > p.Pool.Size() {
		p.ghosts.forgetOldest(b, seenOnce)
	} else if p.ghosts.length(seenOnce)+p.ghosts.length(seenAgain) > p.Pool.Size() {
		p.ghosts.forgetOldest(b, seenAgain)
	}
}
