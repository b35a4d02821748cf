package buffer

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/bufsim/bufsim/internal/simtest/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 100) }

func TestTheIndexFindsWhatTheHeadersHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const pages = 24
		headers := make([]Header, rapid.IntRange(1, 12).Draw(t, "buffers"))
		x, holder := newIndex(len(headers)), map[Tag]ID{}
		for i := range headers {
			headers[i].Tag = NoTag
		}
		var evicted []slot
		late := rapid.IntRange(1, fetchedTogether).Draw(t, "removed together")
		for range 100 {
			id, tag := ID(rapid.IntRange(0, len(headers)-1).Draw(t, "buffer")), Tag(rapid.IntRange(0, pages-1).Draw(t, "page"))
			if old := headers[id].Tag; old != NoTag {
				if evicted = append(evicted, slotOf(old, id)); len(evicted) == late {
					for _, s := range evicted {
						x.remove(s)
					}
					evicted = nil
				}
				delete(holder, old)
				headers[id].Tag = NoTag
			}
			if _, held := holder[tag]; !held {
				x.add(slotOf(tag, id))
				headers[id].Tag, holder[tag] = tag, id
			}
			for tag := range Tag(pages) {
				want, held := holder[tag]
				if !held {
					want = None
				}
				if got := x.find(tag, headers); got != want {
					t.Fatalf("page %d is found in buffer %d, want %d", tag, got, want)
				}
			}
		}
	})
}
