package policies

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// freelist is a singly linked list of buffers.
type freelist struct {
	next []buffer.ID
	ends
}

const notOnFreelist buffer.ID = -2

// hasFreelist is true even in a release without one, unless the policy finds empty buffers by itself.
func (e *Env) hasFreelist() bool {
	return e.Config.Freelist != settings.NoFreelist || !e.Config.Traits().SweepsUsageCounts
}

// newFreelist lists every buffer.
func newFreelist(e *Env) *freelist {
	f := &freelist{next: PerBuffer[buffer.ID](e)}
	for id := range f.next {
		f.next[id] = notOnFreelist
	}
	if e.hasFreelist() {
		for id := range f.next {
			f.pushBack(buffer.ID(id))
		}
	}
	sim.Keep(e.State, &f.ends)
	return f
}

func (f *freelist) pop() buffer.ID {
	if f.length == 0 {
		return buffer.None
	}
	id := f.oldest
	f.oldest, f.next[id] = f.next[id], notOnFreelist
	f.length--
	return id
}

func (f *freelist) pushBack(id buffer.ID) {
	if f.next[id] != notOnFreelist {
		return
	}
	if f.length++; f.length == 1 {
		f.oldest = id
	} else {
		f.next[f.newest] = id
	}
	f.newest, f.next[id] = id, buffer.None
}

func (f *freelist) pushFront(id buffer.ID) {
	if f.length == 0 {
		f.pushBack(id)
	} else if f.next[id] == notOnFreelist {
		f.next[id], f.oldest = f.oldest, id
		f.length++
	}
}
