package policies

import (
	"container/heap"

	"github.com/bufsim/bufsim/model/buffer"
)

// optimal evicts the page whose next use is furthest away, from Belady's "A
// Study of Replacement Algorithms for a Virtual-Storage Computer" (1966). No
// policy that loads every page it is asked for has fewer misses. Only a replay
// runs it, so it needs no lock and meets no pins.
type optimal struct {
	*Env
	order   []buffer.ID // a heap, with the furthest next use on top
	place   []int32     // of each buffer in order
	nextUse []int64
}

var optimalDesign = Design{
	Name:       "optimal",
	Summary:    "Belady's bound, which knows the future; for replay only",
	ReplayOnly: true,
	New: func(e *Env) Policy {
		return &optimal{Env: e, order: make([]buffer.ID, 0, e.Pool.Size()), place: PerBuffer[int32](e), nextUse: PerBuffer[int64](e)}
	},
}

func (p *optimal) Hit(b *Backend, id buffer.ID) {
	p.nextUse[id] = b.NextUse
	heap.Fix(p, int(p.place[id]))
}

func (p *optimal) Victim(b *Backend, _ buffer.Tag) buffer.ID {
	if !p.Claim(b, p.order[0]) {
		return AllPinned()
	}
	return p.order[0]
}

func (p *optimal) Loaded(b *Backend, id buffer.ID, old, _ buffer.Tag) {
	if old == buffer.NoTag {
		p.Push(id)
	}
	p.Hit(b, id)
}

// The rest is for container/heap.

func (p *optimal) Len() int           { return len(p.order) }
func (p *optimal) Less(i, j int) bool { return p.nextUse[p.order[i]] > p.nextUse[p.order[j]] }
func (p *optimal) Pop() any           { panic("a buffer never leaves the heap") }

func (p *optimal) Push(id any) {
	p.place[id.(buffer.ID)] = int32(len(p.order))
	p.order = append(p.order, id.(buffer.ID))
}

func (p *optimal) Swap(i, j int) {
	p.order[i], p.order[j] = p.order[j], p.order[i]
	p.place[p.order[i]], p.place[p.order[j]] = int32(i), int32(j)
}
