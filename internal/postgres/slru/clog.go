package slru

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/group"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/postgres/wal"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// Xid is a transaction id that never wraps round. 0 is no transaction's.
type Xid uint64

const (
	xactsPerByte  = 4
	xactsPerPage  = 32768
	xactsPerGroup = xactsPerPage / groupsPerPage
)

var zeroPageRecord = basis.Estimated(30, "the bytes of the WAL record for a new page")

var statusWork = basis.Estimated(10*sim.Nanosecond, "finding an xid's two bits, and reading or setting them")

func (x Xid) page() int64 { return int64(x / xactsPerPage) }
func (x Xid) group() int  { return int(x % xactsPerPage / xactsPerGroup) }

var commitLog = description{
	name: "Xact", counters: "clog", slots: (*settings.Postgres).CLOGSlots,
	controlLock: shmem.CLogControlLock, file: storage.XactRelation, durable: true,
}

// CLOG is the commit log. No transaction aborts, so it keeps no statuses, only what their pages cost.
type CLOG struct {
	pages    *slru
	contents *cache.Array // by byte
	updater  *group.Updater
	backends []backend // by task
}

type backend struct {
	cached     commit // the last that it looked up
	committing commit
}

type commit struct {
	xid Xid
	lsn wal.LSN
}

// NewCLOG returns the commit log of a server that has used all xids before next.
// Only the page that holds the last of them is in memory.
func NewCLOG(s *shmem.Shmem, files *storage.Storage, log *wal.Log, next Xid) *CLOG {
	c := &CLOG{pages: newSLRU(commitLog, s, files, log, (max(next, 1) - 1).page())}
	c.contents = s.Memory.NewArray("XactPages", len(c.pages.slots)*xactsPerPage/xactsPerByte, 1)
	c.updater = group.New(s.System, "XactGroupUpdate", c.pages.bankLocks, c.setPageStatusInternal)
	c.updater.Grouped = s.Config.CLOGGroupUpdate
	return c
}

// backendOf returns t's private state, which is good until t next pauses.
func (c *CLOG) backendOf(t *cpu.Task) *backend {
	for len(c.backends) <= t.ID {
		c.backends = append(c.backends, backend{})
	}
	return &c.backends[t.ID]
}

// Extend is ExtendCLOG, for each new xid, under XidGenLock. The first xid of a page zeroes a slot for it.
func (c *CLOG) Extend(t *cpu.Task, xid Xid) {
	if xid%xactsPerPage != 0 {
		return
	}
	b := c.pages.bankOf(xid.page())
	c.pages.bankLocks.Acquire(t, b.index, lock.Exclusive)
	c.pages.zeroPage(t, xid.page())
	c.pages.log.Insert(t, zeroPageRecord)
	c.pages.bankLocks.Release(t, b.index)
}

// Status is TransactionLogFetch, for an xid that has committed. It returns how
// far the WAL must be flushed before a hint bit may say so: 0 after a synchronous commit.
func (c *CLOG) Status(t *cpu.Task, xid Xid) wal.LSN {
	if cached := c.backendOf(t).cached; cached.xid == xid {
		return cached.lsn
	}
	i := c.pages.readPageReadOnly(t, xid.page())
	found := commit{xid: xid}
	if lsns := c.pages.lsnsOf(i); lsns != nil {
		found.lsn = lsns[xid.group()]
	}
	c.touchStatus(t, i, xid, cache.Load)
	c.pages.bankLocks.Release(t, c.pages.bankOf(xid.page()).index)
	c.backendOf(t).cached = found
	return found.lsn
}

// Commit is TransactionIdSetPageStatus. lsn is the end of an asynchronous
// commit's record, and 0 for a commit that has been flushed.
func (c *CLOG) Commit(t *cpu.Task, xid Xid, lsn wal.LSN) {
	c.backendOf(t).committing = commit{xid, lsn}
	c.updater.Update(t, c.pages.bankOf(xid.page()).index, xid.page())
}

func (c *CLOG) setPageStatusInternal(holder, member *cpu.Task) {
	update := c.backendOf(member).committing
	// An asynchronous commit must not slip into a write that has already flushed its WAL.
	i := c.pages.readPage(holder, update.xid.page(), update.lsn == 0)
	c.pages.slots[i].dirty = true
	if update.lsn != 0 {
		if len(c.pages.groupLSNs) == 0 {
			c.pages.groupLSNs = make([]wal.LSN, len(c.pages.slots)*groupsPerPage)
		}
		latest := &c.pages.lsnsOf(i)[update.xid.group()]
		*latest = max(*latest, update.lsn)
	}
	c.touchStatus(holder, i, update.xid, cache.Store)
}

func (c *CLOG) touchStatus(t *cpu.Task, slot int, xid Xid, op cache.Op) {
	t.Compute(statusWork)
	c.contents.Touch(t, (slot*xactsPerPage+int(xid%xactsPerPage))/xactsPerByte, op)
}

// Checkpoint is CheckPointCLOG: it writes every dirty page.
func (c *CLOG) Checkpoint(t *cpu.Task) { c.pages.writeAll(t) }
