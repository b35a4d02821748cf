package policies

import (
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// arc80 is the freelist.c of PostgreSQL 8.0, after Megiddo and Modha's "ARC: A
// Self-Tuning, Low Overhead Replacement Cache" (FAST 2003). Pages seen once
// are on T1 and the others on T2; the ghosts of each, B1 and B2, move the
// target size of T1. From 8.0.2 the target is fixed and there is no B2, which
// makes it a kind of 2Q.
type arc80 struct {
	*Env
	resident *lists
	ghosts   *ghosts
	loadedBy []uint32 // the transaction, whose own further hits do not count
	target   int
	adaptive bool
	capacity int // of ghosts
}

var arc80Design = Design{
	Name:    "arc-8.0",
	Summary: "PostgreSQL 8.0.0 and 8.0.1: ARC that ignores hits within one transaction",
	New:     func(e *Env) Policy { return newARC80(e, true, e.Pool.Size()/2, e.Pool.Size()) },
}

var twoQ80Design = Design{
	Name:    "2q-8.0",
	Summary: "PostgreSQL 8.0.2: that ARC with a fixed target and one ghost list",
	New:     func(e *Env) Policy { return newARC80(e, false, e.Pool.Size()/4, e.Pool.Size()/2) },
}

func newARC80(e *Env, adaptive bool, target, capacity int) Policy {
	p := &arc80{
		Env: e, adaptive: adaptive, target: target, capacity: capacity,
		resident: newLists(e, "ARCLists", 2, e.Pool.Size()),
		ghosts:   newGhosts(e, 2, capacity+1),
		loadedBy: PerBuffer[uint32](e),
	}
	sim.Keep(e.State, &p.target)
	return p
}

func (p *arc80) Hit(b *Backend, id buffer.ID) {
	p.Lock(b)
	defer p.Unlock(b)
	if p.resident.of(id) == seenOnce && p.loadedBy[id] == b.Transaction {
		p.resident.move(b, id, seenOnce)
	} else {
		p.resident.move(b, id, seenAgain)
	}
}

func (p *arc80) Victim(b *Backend, page buffer.Tag) buffer.ID {
	p.Lock(b)
	defer p.Unlock(b)
	b1, b2 := p.ghosts.length(seenOnce), p.ghosts.length(seenAgain)
	switch ghost := p.ghosts.find(page); {
	case p.adaptive && ghost == seenOnce:
		p.target = min(p.target+max(b2/b1, 1), p.Pool.Size())
	case p.adaptive && ghost == seenAgain:
		p.target = max(p.target-max(b1/b2, 1), 0)
	}
	if p.resident.length(seenOnce) >= max(1, p.target) {
		return p.resident.claimOldest(p.Env, b, seenOnce, seenAgain)
	}
	return p.resident.claimOldest(p.Env, b, seenAgain, seenOnce)
}

func (p *arc80) Loaded(b *Backend, id buffer.ID, old, page buffer.Tag) {
	p.Lock(b)
	defer p.Unlock(b)
	from, to := p.resident.of(id), seenAgain
	if p.ghosts.forget(b, page) == unlisted {
		to = seenOnce
		b1 := p.ghosts.length(seenOnce)
		if p.adaptive && b1 > 0 && p.resident.length(seenOnce)+b1 >= p.Pool.Size() {
			p.ghosts.forgetOldest(b, seenOnce)
		}
	}
	if old != buffer.NoTag && (from == seenOnce || from == seenAgain && p.adaptive) {
		p.makeRoomForGhost(b)
		p.ghosts.add(b, old, from)
	}
	p.resident.move(b, id, to)
	p.loadedBy[id] = b.Transaction
}

func (p *arc80) makeRoomForGhost(b *Backend) {
	switch b2 := p.ghosts.length(seenAgain); {
	case p.ghosts.length(seenOnce)+b2 < max(p.capacity, 1):
	case b2 > 0:
		p.ghosts.forgetOldest(b, seenAgain)
	default:
		p.ghosts.forgetOldest(b, seenOnce)
	}
}
