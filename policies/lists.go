package policies

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// list names one of a few lists, from 1.
type list uint8

const unlisted list = 0

// lists keeps each of its items on at most one of a few doubly linked lists, oldest first.
type lists struct {
	links []link
	ends  []ends
	// ofGhosts says that the items are not buffers.
	ofGhosts bool

	control *cache.Array // the heads and tails
	memory  *cache.Bulk
	stall   cpu.Activity
}

type link struct {
	older, newer buffer.ID
	on           list
}

type ends struct {
	oldest, newest buffer.ID
	length         int
}

const linkSize settings.Bytes = 16

var moveWork = basis.Estimated(10*sim.Nanosecond, "changing a buffer's links in a list")

func newLists(e *Env, name string, count, items int) *lists {
	l := &lists{
		links: make([]link, items), ends: make([]ends, count+1),
		control: e.Locks.Memory.NewArray(name, 1, linkSize),
		memory:  e.Locks.Memory.NewBulk(settings.Bytes(items) * linkSize),
		stall:   e.Locks.Machine.Activity("Stall:" + name),
	}
	for i := range l.ends {
		l.ends[i] = ends{oldest: buffer.None, newest: buffer.None}
	}
	sim.KeepSlice(e.State, &l.links)
	sim.KeepSlice(e.State, &l.ends)
	e.lists = append(e.lists, l)
	return l
}

func (l *lists) of(id buffer.ID) list         { return l.links[id].on }
func (l *lists) length(of list) int           { return l.ends[of].length }
func (l *lists) oldest(of list) buffer.ID     { return l.ends[of].oldest }
func (l *lists) newer(id buffer.ID) buffer.ID { return l.links[id].newer }

// move makes an item the newest of a list, or takes it off its list.
func (l *lists) move(b *Backend, id buffer.ID, to list) {
	l.chargeMove(b, id)
	l.relink(id, to)
}

// relink is move at no cost.
func (l *lists) relink(id buffer.ID, to list) {
	item := &l.links[id]
	if item.on != unlisted {
		from := &l.ends[item.on]
		from.length--
		if item.older == buffer.None {
			from.oldest = item.newer
		} else {
			l.links[item.older].newer = item.newer
		}
		if item.newer == buffer.None {
			from.newest = item.older
		} else {
			l.links[item.newer].older = item.older
		}
	}
	if item.on = to; to == unlisted {
		return
	}
	end := &l.ends[to]
	item.older, item.newer = end.newest, buffer.None
	if end.length++; end.length == 1 {
		end.oldest = id
	} else {
		l.links[end.newest].newer = id
	}
	end.newest = id
}

// claimOldest claims the oldest unpinned buffer of the first of some lists that has one.
func (l *lists) claimOldest(e *Env, b *Backend, order ...list) buffer.ID {
	for _, from := range order {
		for id := l.oldest(from); id != buffer.None; id = l.newer(id) {
			if e.Claim(b, id) {
				l.setAside(b, id)
				return id
			}
		}
	}
	return AllPinned()
}
