package settings

import (
	"strings"
	"testing"
)

func server(ram, pool Bytes) *Setup {
	s := &Setup{}
	s.Machine.RAM, s.Machine.OSPageSize = ram, 4*KB
	s.Machine.Disk = Disk{Latency: 1, Channels: 1, ReorderingGain: 1, Bandwidth: 1, DurableWrite: 1}
	s.Postgres.SharedBuffers, s.Postgres.SynchronousCommit = pool.Pages(), true
	s.Workload.Tables = []Table{{Rows: int64(pool.Pages()), RowsPerPage: 1, KeysPerLeaf: 366}}
	return s
}

func TestEachBackendShrinksThePageCache(t *testing.T) {
	for _, c := range []struct {
		hugePages          HugePages
		reserved, pinArray bool
		megabytes          Bytes
	}{
		{HugePagesOff, false, true, 64 + 16},
		{HugePagesOff, true, false, 64},
		{HugePagesTry, false, false, 64},
		{HugePagesTry, true, false, 0},
		{HugePagesOn, false, true, 16},
	} {
		s := server(128*GB, 32*GB)
		s.Postgres.HugePages, s.Machine.HugePagesReserved, s.Postgres.PrivatePinArray = c.hugePages, c.reserved, c.pinArray
		if got := (s.PageCache(10) - s.PageCache(11)) / MB; got != c.megabytes {
			t.Errorf("%+v: a backend takes %d MB", c, got)
		}
	}
}

func TestBuffersThatStayEmptyNeedNoPageTables(t *testing.T) {
	s := server(128*GB, 32*GB)
	s.Workload.Tables[0].Rows /= 4
	if got := (s.PageCache(10) - s.PageCache(11)) / MB; got != 16 {
		t.Errorf("with 8 GB of data a backend takes %d MB", got)
	}
}

func TestStorageAndWALProblemsSayWhatToChange(t *testing.T) {
	for advice, change := range map[string]func(p *Point){
		"":                           func(*Point) {},
		"lower postgres.shared_buf":  func(p *Point) { p.Machine.RAM = 32 * GB },
		`postgres.huge_pages = "on"`: func(p *Point) { p.Clients = 1000 },
		"machine.wal_disk needs":     func(p *Point) { p.Machine.WALDisk.DurableWrite = 1 },
		"machine.disk needs":         func(p *Point) { p.Machine.Disk.Channels = 0 },
		"must not exceed":            func(p *Point) { p.Machine.DirtyBackgroundRatio = 1 },
		"needs the WAL writer":       func(p *Point) { p.Postgres.SynchronousCommit, p.Postgres.WALWriter = false, NoWALWriter },
		"a multiple of":              func(p *Point) { p.Postgres.TransactionBuffers, p.Postgres.SLRUBankSize = 20, 16 },
	} {
		p := Point{Setup: server(64*GB, 32*GB), Clients: 1}
		change(&p)
		var c checker
		c.storage(p)
		c.wal(&p.Postgres)
		problems := c.problems
		if len(problems) != min(len(advice), 1) || advice != "" && !strings.Contains(problems[0].Message, advice) {
			t.Errorf("want a problem with %q, got %v", advice, problems)
		}
	}
}
