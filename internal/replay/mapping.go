package replay

import (
	"math/bits"
	"slices"

	"github.com/bufsim/bufsim/model/buffer"
)

// mapping finds a page's buffer. Look-ups are most of a replay's time, so unlike
// buffer.Table it spends memory on having almost no collisions.
type mapping struct {
	headers []buffer.Header
	buckets []buffer.ID
	next    []buffer.ID // of each buffer, in its bucket
	shift   int
}

func newMapping(headers []buffer.Header) mapping {
	const leastBits, bucketsPerBuffer = 15, 4
	width := max(bits.Len(uint(bucketsPerBuffer*len(headers))), leastBits)
	return mapping{headers, slices.Repeat([]buffer.ID{buffer.None}, 1<<width), make([]buffer.ID, len(headers)), 64 - width}
}

// link returns the pointer to a page's buffer, which holds None if it has none.
func (m *mapping) link(page buffer.Tag) *buffer.ID {
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads neighbouring pages evenly
	link := &m.buckets[page*goldenRatio>>(m.shift&63)]
	for *link != buffer.None && m.headers[*link].Tag != page {
		link = &m.next[*link]
	}
	return link
}

// retag gives a buffer another page, and returns the one that it had.
func (m *mapping) retag(id buffer.ID, page buffer.Tag) (old buffer.Tag) {
	if old = m.headers[id].Tag; old != buffer.NoTag {
		*m.link(old) = m.next[id]
	}
	*m.link(page), m.next[id], m.headers[id].Tag = id, buffer.None, page
	return old
}
