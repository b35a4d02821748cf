package policies

import (
	"math/bits"

	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// ghosts remembers the tags of evicted pages, each on one of a few lists.
type ghosts struct {
	*lists
	entries []ghost
	buckets []buffer.ID
	unused  buffer.ID // a chain of entries
}

type ghost struct {
	page buffer.Tag
	next buffer.ID
}

func newGhosts(e *Env, count, capacity int) *ghosts {
	g := &ghosts{
		lists:   newLists(e, "GhostLists", count, capacity),
		entries: make([]ghost, capacity),
		buckets: make([]buffer.ID, 1<<bits.Len(uint(capacity))),
	}
	g.ofGhosts = true
	for i := range g.buckets {
		g.buckets[i] = buffer.None
	}
	for i := range g.entries {
		g.entries[i].next = buffer.ID(i + 1)
	}
	sim.KeepSlice(e.State, &g.entries)
	sim.KeepSlice(e.State, &g.buckets)
	sim.Keep(e.State, &g.unused)
	return g
}

// link returns the pointer to a page's entry, which holds None if it has none.
func (g *ghosts) link(page buffer.Tag) *buffer.ID {
	link := &g.buckets[int(page.Hash())&(len(g.buckets)-1)]
	for *link != buffer.None && g.entries[*link].page != page {
		link = &g.entries[*link].next
	}
	return link
}

// find returns the list that remembers a page.
func (g *ghosts) find(page buffer.Tag) list {
	if id := *g.link(page); id != buffer.None {
		return g.of(id)
	}
	return unlisted
}

// add makes a page the newest ghost of a list. The caller keeps within the capacity.
func (g *ghosts) add(b *Backend, page buffer.Tag, to list) {
	link := g.link(page)
	if *link == buffer.None {
		*link, g.unused = g.unused, g.entries[g.unused].next
		g.entries[*link] = ghost{page, buffer.None}
	}
	g.move(b, *link, to)
}

// forget removes a page, and returns the list that it was on.
func (g *ghosts) forget(b *Backend, page buffer.Tag) list {
	link := g.link(page)
	id := *link
	if id == buffer.None {
		return unlisted
	}
	from := g.of(id)
	*link, g.entries[id].next, g.unused = g.entries[id].next, g.unused, id
	g.move(b, id, unlisted)
	return from
}

func (g *ghosts) forgetOldest(b *Backend, of list) { g.forget(b, g.entries[g.oldest(of)].page) }

// ghostQueue remembers the last so many pages that it was given.
type ghostQueue struct {
	ghosts   *ghosts
	capacity int
}

const remembered list = 1

func newGhostQueue(e *Env, capacity int) ghostQueue {
	return ghostQueue{newGhosts(e, 1, capacity+1), capacity}
}

// admit puts a newly loaded buffer on the main list if its page was remembered,
// and else on the entry list. Only pages evicted from the entry list are remembered.
func (q ghostQueue) admit(b *Backend, resident *lists, entry, main list, id buffer.ID, old, page buffer.Tag) {
	to := entry
	if q.ghosts.forget(b, page) == remembered {
		to = main
	}
	if old != buffer.NoTag && resident.of(id) == entry {
		q.add(b, old)
	}
	resident.move(b, id, to)
}

func (q ghostQueue) add(b *Backend, page buffer.Tag) {
	if q.ghosts.add(b, page, remembered); q.ghosts.length(remembered) > q.capacity {
		q.ghosts.forgetOldest(b, remembered)
	}
}
