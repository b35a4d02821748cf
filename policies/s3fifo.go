package policies

import "github.com/bufsim/bufsim/model/buffer"

// s3FIFO is from Yang, Zhang, Qiu, Yue and Rashmi, "FIFO Queues are All You
// Need for Cache Eviction" (SOSP 2023). A new page waits in a small queue, and
// goes on to the main one only if it is hit there, or comes back while it is
// remembered as a ghost. The main queue is a clock that counts to three.
// A hit raises a count; only a miss takes the lock.
type s3FIFO struct {
	*Env
	queues    *lists
	ghosts    ghostQueue
	hits      *Counters
	mainSize  int
	promoteAt float64
}

const (
	smallQueue list = 1
	mainQueue  list = 2
	mostHits        = 3
)

var (
	s3Small   = Option{Name: "small_share", Default: 0.1, Low: 0, High: 1}
	s3Ghosts  = Option{Name: "ghost_share", Default: 0.9, Low: 0, High: 1}
	s3Promote = Option{Name: "promote_hits", Default: 2, Low: 1, High: mostHits}
)

var s3FIFODesign = Design{
	Name:    "s3-fifo",
	Summary: "S3-FIFO: a small queue that filters new pages, a main queue and a ghost queue",
	Options: []Option{s3Small, s3Ghosts, s3Promote},
	New:     newS3FIFO,
}

func newS3FIFO(e *Env) Policy {
	return &s3FIFO{
		Env: e, mainSize: e.Pool.Size() - e.share(s3Small), promoteAt: e.Option(s3Promote),
		queues: newLists(e, "S3FIFOQueues", 2, e.Pool.Size()),
		ghosts: newGhostQueue(e, e.share(s3Ghosts)),
		hits:   NewCounters(e, mostHits),
	}
}

func (p *s3FIFO) Hit(b *Backend, id buffer.ID) { p.hits.Raise(b, id) }

func (p *s3FIFO) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	p.Lock(b)
	defer p.Unlock(b)
	// The second round is for when all of the main queue is pinned.
	for round := range 2 {
		if round > 0 || p.queues.length(mainQueue) <= p.mainSize {
			if id := p.fromSmall(b); id != buffer.None {
				return id
			}
		}
		if id := p.fromMain(b); id != buffer.None {
			return id
		}
	}
	return AllPinned()
}

func (p *s3FIFO) fromSmall(b *Backend) buffer.ID {
	for range p.queues.length(smallQueue) {
		switch id := p.queues.oldest(smallQueue); {
		case float64(p.hits.Get(b, id)) >= p.promoteAt:
			p.hits.Clear(b, id)
			p.queues.move(b, id, mainQueue)
		case p.Claim(b, id):
			p.queues.setAside(b, id)
			return id
		default:
			p.queues.move(b, id, smallQueue)
		}
	}
	return buffer.None
}

func (p *s3FIFO) fromMain(b *Backend) buffer.ID {
	for pinned := 0; pinned < p.queues.length(mainQueue); {
		id := p.queues.oldest(mainQueue)
		switch {
		case p.hits.Lower(b, id):
			pinned = 0
		case p.Claim(b, id):
			p.queues.setAside(b, id)
			return id
		default:
			pinned++
		}
		p.queues.move(b, id, mainQueue)
	}
	return buffer.None
}

func (p *s3FIFO) Loaded(b *Backend, id buffer.ID, old, page buffer.Tag) {
	p.hits.Clear(b, id)
	p.Lock(b)
	defer p.Unlock(b)
	p.ghosts.admit(b, p.queues, smallQueue, mainQueue, id, old, page)
}
