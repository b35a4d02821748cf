package access_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/buffer"
)

// loading is a cold server with one untimed session, and one table of 50 rows to a page.
type loading struct {
	*postgres.Server
	backend *access.Backend
	table   *access.Table
}

func newLoading(t *testing.T, release string, pages int, settings ...string) loading {
	point := bundled.Point(t, 1, append(settings, "run.start=cold", "postgres.release="+release,
		fmt.Sprintf(`workload.table=[{name="t", rows=%d, rows_per_page=50, indexes=0}]`, 50*pages), `workload.transaction=[{statements=[{copy="t"}]}]`)...)
	s := postgres.NewServer(simtest.NewMachine(t, &point.Machine), point)
	return loading{s, s.Sessions[0].Backend, s.Catalog.Tables[0]}
}

func (l loading) copyRows(rows int64) {
	l.Methods.BeginCopy(l.backend, l.table, 0)
	l.Methods.CopyFrom(l.backend, rows, 0)
	l.Methods.EndCopy(l.backend)
}

func TestCopyAsEachReleaseDoesIt(t *testing.T) {
	// 490 of these rows make 64 kB, so 100,000 are 205 batches. All but one in 5 end within a page.
	const rows, pages, batchedRecords = 100_000, 2000, 2000 + 204 - 40
	for _, c := range []struct {
		release                          string
		records, extends, added, buffers int64
	}{
		{"7.4", rows, pages, pages, pages},
		{"8.3", rows, pages, pages, pages},
		{"8.4", rows, pages, pages, 1024}, // the ring has an eighth of the pool
		{"15", batchedRecords, pages, pages, 1024},
		{"18", batchedRecords, 4 + 30, 10 + 10 + 20 + 40 + 30*64, 1024}, // a batch's pages, then as many as it has added, up to 64
	} {
		l := newLoading(t, c.release, 0, "postgres.shared_buffers=8192", "postgres.max_connections=1")
		l.copyRows(rows)
		var buffers, mapPages int64
		for _, h := range l.Buffers.Pool.Headers() {
			if h.Tag != buffer.NoTag && h.Tag.Relation() == l.table.Number {
				buffers++
			}
		}
		for _, r := range l.Catalog.Relations[1:] {
			mapPages += r.Pages
		}
		counts := l.TakeCounts()
		got := []int64{l.table.RowsIn(l.backend, 0), counts["wal_records"], counts["extends"] - mapPages, l.table.Pages, buffers, int64(l.backend.Pins())}
		if want := []int64{rows, c.records, c.extends, c.added, c.buffers, 0}; !slices.Equal(got, want) {
			t.Errorf("%s: the rows, records, extends, pages, buffers and pins are %v, want %v", c.release, got, want)
		}
	}
}

func TestAnExtensionKeepsToItsShareOfThePool(t *testing.T) {
	l := newLoading(t, "18", 1, "postgres.shared_buffers=2088") // 12 for each of 174 processes, of which 8 count as taken
	l.copyRows(50 * 400)
	if counts := l.TakeCounts(); counts["extends"] != 100 || counts["extended_pages"] != 400 {
		t.Errorf("%d extends added %d pages", counts["extends"], counts["extended_pages"])
	}
}

func TestPagesThatACopyLeftEmptyAreFilledLater(t *testing.T) {
	l := newLoading(t, "18", 1)
	l.copyRows(50 * 81)
	if l.table.Pages != 1+80+64 {
		t.Fatalf("the table has %d pages", l.table.Pages)
	}
	for range 50 * 54 { // the ten that its last batch would have needed in full are not in the map
		l.Methods.Insert(l.backend, l.table, 0)
	}
	if l.table.Pages != 1+80+64 {
		t.Errorf("inserts made it %d pages", l.table.Pages)
	}
}

func TestTheMapIsSearchedFromItsRoot(t *testing.T) {
	const pages, none = 17_000_000, -1 // more than one page of the middle level covers
	for release, accesses := range map[string]int64{"8.3": 0, "18": 3} {
		l := newLoading(t, release, pages)
		a, b := l.Methods, l.backend
		expect := func(when string, want ...int64) {
			t.Helper()
			for _, block := range want {
				if got := access.GetPageWithFreeSpace(a, b, l.table); got != block {
					t.Errorf("%s, %s: got block %d, want %d", release, when, got, block)
				}
			}
		}
		for _, block := range []int64{5000, 5007, pages - 1} {
			access.RecordPageWithFreeSpace(a, b, l.table, block, 3)
		}
		expect("before a vacuum of the map", none)
		access.FreeSpaceMapVacuumRange(a, b, l.table, 5000, 5001)
		expect("in turn", 5000, 5007, 5000)
		access.RecordPageWithFreeSpace(a, b, l.table, 5000, 0)
		access.RecordPageWithFreeSpace(a, b, l.table, 5007, 0)
		expect("misled by the upper levels", none)
		access.FreeSpaceMapVacuumRange(a, b, l.table, 0, pages)
		clear(l.Buffers.Traffic)
		expect("after a vacuum of it all", pages-1)
		if traffic := l.Buffers.Traffic[len(l.Buffers.Traffic)-1]; traffic.Hits+traffic.Reads != accesses {
			t.Errorf("%s: a search took %+v, want %d accesses", release, traffic, accesses)
		}
		l.Catalog.CheckSpace()
	}
}
