package buffer

import "github.com/bufsim/bufsim/sim"

// index is how the simulator itself finds a page's buffer: linear probing over
// slots that keep each tag's hash, so a search usually reads one line of the host's memory.
type index []slot

type slot struct {
	hash uint32
	next uint32 // the buffer's ID plus one, so that 0 is an empty slot
}

func slotOf(tag Tag, id ID) slot { return slot{tag.Hash(), uint32(id) + 1} }

// newIndex leaves room for the slots of evicted pages that have yet to be removed.
func newIndex(buffers int) index { return sim.Large[slot](2*buffers + fetchedTogether + 1) }

func (x index) home(hash uint32) int { return int(uint64(hash) * uint64(len(x)) >> 32) }

func (x index) after(i int) int {
	if i++; i == len(x) {
		return 0
	}
	return i
}

func (x index) find(tag Tag, headers []Header) ID {
	hash := tag.Hash()
	for i := x.home(hash); x[i].next != 0; i = x.after(i) {
		if id := ID(x[i].next - 1); x[i].hash == hash && headers[id].Tag == tag {
			return id
		}
	}
	return None
}

func (x index) add(s slot) {
	i := x.home(s.hash)
	for x[i].next != 0 {
		i = x.after(i)
	}
	x[i] = s
}

// remove closes the gap that it makes, by moving back each later slot that would be cut off from its home.
func (x index) remove(s slot) {
	gap := x.home(s.hash)
	for x[gap] != s {
		gap = x.after(gap)
	}
	for i := x.after(gap); x[i].next != 0; i = x.after(i) {
		home := x.home(x[i].hash)
		if staysReachable := gap < home && home <= i || i < gap && (gap < home || home <= i); !staysReachable {
			x[gap], gap = x[i], i
		}
	}
	x[gap] = slot{}
}
