package postgres

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// coldServer returns a server with one untimed session, and its one table.
func coldServer(t *testing.T, table, statement string, settings ...string) (*Server, *Session, *access.Table) {
	point := bundled.Point(t, 1, append(settings, "run.start=cold",
		`workload.table=[{name="t", `+table+`}]`, `workload.transaction=[{statements=[{`+statement+`="t"}]}]`)...)
	s := NewServer(simtest.NewMachine(t, &point.Machine), point)
	return s, s.Sessions[0], s.Catalog.Tables[0]
}

// The figures are from pg_buffercache on PostgreSQL 15.18 and 18.6.
func TestScansLeaveWhatRealPostgreSQLDoes(t *testing.T) {
	for _, real := range []struct {
		release           string
		pool, pages, left int
		settings          []string
	}{
		{"15", 16384, 1000, 1000, nil}, {"15", 16384, 4096, 4096, nil}, {"15", 16384, 4097, 32, nil}, {"15", 16384, 20000, 32, nil},
		{"15", 1024, 8000, 32, nil}, {"15", 4096, 8000, 32, nil}, {"15", 65536, 20000, 32, nil},
		{"18", 16384, 4096, 4096, nil}, {"18", 16384, 4160, 94, nil}, {"18", 4096, 8000, 32, nil}, {"18", 65536, 20032, 288, nil},
		{"18", 16384, 8000, 32, []string{"postgres.effective_io_concurrency=0"}},
		{"18", 16384, 8000, 48, []string{"postgres.effective_io_concurrency=1"}},
		{"18", 16384, 8000, 174, []string{"postgres.max_connections=20"}},
	} {
		s, session, table := coldServer(t, fmt.Sprint("indexes=0, rows=", 61*real.pages), "scan",
			append(real.settings, "postgres.release="+real.release, fmt.Sprint("postgres.shared_buffers=", real.pool))...)
		resident := 0
		for scan := 1; scan <= 3; scan++ {
			clear(s.Buffers.Traffic)
			s.Methods.SeqScan(session.Backend, table, 0, access.ToTheEnd)
			hits, want := resident, [6]int{1: scan * real.left}
			if real.left == real.pages {
				want = [6]int{}
				want[scan] = real.pages
			}
			var usage [6]int
			resident = 0
			for _, h := range s.Buffers.Pool.Headers() {
				if h.Tag != buffer.NoTag {
					usage[h.Usage]++
					resident++
				}
			}
			if traffic := s.Buffers.Traffic[0]; usage != want || traffic.Hits != int64(hits) || traffic.Reads != int64(real.pages-hits) {
				t.Errorf("%v, scan %d: %+v and usage counts %v; want %d hits and %v", real, scan, traffic, usage, hits, want)
			}
		}
	}
}

// The hit ratios are from pg_stat_slru on PostgreSQL 15.18 and 18.6.
func TestEachRowCostsOneCLOGLookUpUntilItIsHinted(t *testing.T) {
	const rows = 65536
	for _, real := range []struct {
		release  string
		slots    int
		hitRatio float64
	}{{"15", 32, 0.12134}, {"15", 128, 0.49445}, {"18", 32, 0.12121}, {"18", 128, 0.49438}} {
		s, session, table := coldServer(t, fmt.Sprint("xids_per_row=128, rows=", rows), "select",
			"postgres.release="+real.release, fmt.Sprint("postgres.transaction_buffers=", real.slots))
		var order []int64
		random := sim.Seed(1).Stream()
		for row := range int64(rows) {
			order = append(order, row)
			other := random.Below(row + 1)
			order[row], order[other] = order[other], row
		}
		readAll := func() (lookUps, reads float64) {
			for _, row := range order {
				s.Methods.Find(session.Backend, access.Lookup{Index: table.Indexes[0], First: access.Key{Ordinal: row}, Rows: 1, Change: access.NoChange})
			}
			counts := s.TakeCounts()
			return float64(counts["clog_accesses"]), float64(counts["clog_reads"])
		}
		lookUps, reads := readAll()
		again, _ := readAll()
		t.Log(real, 1-reads/lookUps)
		if lookUps != rows || again != 0 || !(math.Abs(1-reads/lookUps-real.hitRatio) <= 0.01) {
			t.Errorf("%v: %v look-ups with %v reads, and then %v", real, lookUps, reads, again)
		}
	}
}

// The accesses are from pg_stat_get_xact_blocks_fetched on PostgreSQL 15, for one row whose page has room.
func TestADeadIndexEntryCostsTheNextScanAVisitToItsLeaf(t *testing.T) {
	s, session, table := coldServer(t, "rows=200000, rows_per_page=18, fillfactor=50, indexes=2", "update", "postgres.release=15")
	s.Methods.FindNothing(session.Backend, table.Indexes[0], access.Key{}) // a backend's first search also reads the metapage
	for i, real := range []struct {
		change      access.Change
		heap, index int64
	}{
		{access.NoChange, 1, 3},
		{access.UpdateIndexed, 4, 6}, {access.NoChange, 1, 4}, {access.NoChange, 1, 3},
		{access.UpdateIndexed, 4, 6}, {access.UpdateIndexed, 5, 7}, {access.Update, 3, 4}, {access.NoChange, 1, 3},
		{access.UpdateIndexed, 4, 6}, {access.Delete, 2, 4},
	} {
		clear(s.Buffers.Traffic)
		session.StartTransaction()
		if real.change != access.NoChange {
			session.PrepareToWrite()
		}
		s.Methods.Find(session.Backend, access.Lookup{Index: table.Indexes[0], First: access.Key{Ordinal: 5000}, Rows: 1, Change: real.change})
		session.EndTransaction()
		heap, index := s.Buffers.Traffic[table.Number], s.Buffers.Traffic[table.Indexes[0].Number]
		if heap.Hits+heap.Reads != real.heap || index.Hits+index.Reads != real.index {
			t.Errorf("statement %d: %+v for the heap and %+v for the index; want %d and %d accesses", i, heap, index, real.heap, real.index)
		}
	}
}

func TestAHintWaitsForAnAsynchronousCommitsFlush(t *testing.T) {
	s, session, table := coldServer(t, "rows=10000, fillfactor=50", "update", "postgres.hot_updates=false", "postgres.synchronous_commit=off")
	run := func(row int64, change access.Change) (lookUps int64) {
		s.TakeCounts()
		session.StartTransaction()
		if change != access.NoChange {
			session.PrepareToWrite()
		}
		s.Methods.Find(session.Backend, access.Lookup{Index: table.Indexes[0], First: access.Key{Ordinal: row}, Rows: 1, Change: change})
		session.EndTransaction()
		return s.TakeCounts()["clog_accesses"]
	}
	// Two rows, or the backend's memory of its last look-up would answer.
	readBoth := func() int64 { return run(0, access.NoChange) + run(500, access.NoChange) }
	run(0, access.Update)
	run(500, access.Update)
	lookUps := []int64{readBoth(), readBoth()}
	s.Methods.Log.Flush(session.Task, s.Methods.Log.InsertPosition())
	if lookUps = append(lookUps, readBoth(), readBoth()); !slices.Equal(lookUps, []int64{2, 2, 2, 0}) {
		t.Errorf("look-ups twice before the flush and twice after: %v", lookUps)
	}
}
