package access

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/sim"
)

func TestPagesKeepTheirOwnVersionsAsChunksAreReused(t *testing.T) {
	var store versions
	var pages [40]page
	var want [len(pages)][]version
	random := sim.Seed(1).Stream()
	for xid := range procarray.Xid(20_000) {
		i := random.Below(1 + random.Below(int64(len(pages))))
		if p := &pages[i]; random.Below(50) == 0 {
			p.versions /= 2 // as pruning leaves it
			want[i] = want[i][:p.versions]
		} else {
			store.add(p, xid, int64(xid), true)
			want[i] = append(want[i], version{xid: xid, row: uint32(xid), kills: true})
		}
	}
	chunks := 0
	for i := range pages {
		if got := store.of(&pages[i]); !slices.Equal(got, want[i]) {
			t.Errorf("page %d has the versions %v, want %v", i, got, want[i])
		}
		chunks += chunkSize(pages[i].order)
	}
	// Without reuse, the outgrown chunks would take almost as much as those in use.
	if unused := len(store.all) - chunks; unused > chunks/2 {
		t.Errorf("%d places are in pages' chunks, and %d are unused", chunks, unused)
	}
}

func TestRowsOfOnePageAreToldApartHoweverFarTheirNumbersLie(t *testing.T) {
	for _, apart := range []int64{256, 1 << 16} {
		var all versions
		var p page
		all.addDelete(&p, 7, 3)
		all.addDelete(&p, 8, 3+apart)
		if own := all.of(&p); len(own) != 2 || lastUnhinted(own, 3) != 0 {
			t.Errorf("rows %d apart left the versions %+v", apart, own)
		}
	}
}
