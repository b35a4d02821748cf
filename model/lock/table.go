package lock

// table holds the states of an array of locks. There can be millions of locks
// but few are in use at once, so idle ones give up their entries.
type table[W any] struct {
	entries []entry[W]
	idle    func(*W) bool
}

type entry[W any] struct {
	index     int
	collision *entry[W]
	word      W
}

const maxEntries = 256

func newTable[W any](locks int, idle func(*W) bool) table[W] {
	size := 1
	for size < min(locks, maxEntries) {
		size *= 2
	}
	return table[W]{make([]entry[W], size), idle}
}

// get returns a lock's state, which is good until the next call.
func (t *table[W]) get(index int) *W {
	first := &t.entries[index&(len(t.entries)-1)]
	if first.index == index {
		return &first.word
	}
	return t.find(first, index)
}

func (t *table[W]) find(first *entry[W], index int) *W {
	var spare *entry[W]
	for e := first; e != nil; e = e.collision {
		if e.index == index {
			return &e.word
		}
		if spare == nil && t.idle(&e.word) {
			spare = e
		}
	}
	if spare == nil {
		spare = &entry[W]{collision: first.collision}
		first.collision = spare
	}
	spare.index = index
	return &spare.word
}
