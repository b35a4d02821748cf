package access

import (
	"fmt"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

func TestCopiesCoverEachPageOnceUpToTheSmallTreesRoot(t *testing.T) {
	catalogOf := func(rows int64) *Catalog {
		table := fmt.Sprintf(`workload.table=[{name="a", rows=%d, keys_per_leaf=10, index=[{children_per_page=7}]}]`, rows)
		return NewCatalog(bundled.Point(t, 1, table, `workload.transaction=[{statements=[{select="a"}]}]`).Setup)
	}
	random := sim.Seed(1).Stream()
	for range 50 {
		rows, count := 1+random.Below(1<<random.Below(17)), 2+random.Below(20)
		small, large := catalogOf(settings.DivideUp(rows, count)), catalogOf(rows)
		copies, seen := NewCopies(small, large), map[buffer.Tag]int{}
		for _, r := range small.Relations {
			for block := range r.Pages {
				for _, page := range copies.Of(r.Tag(block)) {
					seen[page]++
				}
			}
		}
		heap, index := large.Tables[0], large.Tables[0].Indexes[0]
		want := []buffer.Tag{index.Tag(0)}
		for block := range heap.Pages {
			want = append(want, heap.Tag(block))
		}
		for depth := len(index.levels) - len(small.Tables[0].Indexes[0].levels); depth < len(index.levels); depth++ {
			for n := range index.levels[depth].pages {
				want = append(want, index.Tag(index.blockOf(depth, n)))
			}
		}
		for _, page := range want {
			if seen[page] != 1 || len(seen) != len(want) {
				t.Fatalf("%d rows as %d copies: %d pages for %d, with block %d of relation %d %d times", rows, count, len(seen), len(want), page.Block(), page.Relation(), seen[page])
			}
		}
	}
}
