// Package slru is PostgreSQL's simple LRU page cache, after slru.c, and the
// logs that live in one each, after clog.c, subtrans.c and multixact.c.
//
// # Left out of subtransactions, multixacts and the commit log
//
//   - There are no nested savepoints or rollbacks to one, and no standbys, whose snapshots overflow far more easily.
//   - A row's waiters do not queue by a tuple lock, and no update changes a column that a foreign key names.
//   - The logs are never truncated, multixacts are never frozen, and the commit log records no aborts.
//   - The logs of commit timestamps, NOTIFY and serializable transactions do not exist.
package slru

import (
	"cmp"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/postgres/wal"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

var (
	searchWork   = basis.Estimated(1*sim.Nanosecond, "a search, for each slot: two loads, two tests and a branch")
	victimWork   = basis.Estimated(2*sim.Nanosecond, "choosing a victim, for each slot")
	zeroingWork  = basis.Estimated(300*sim.Nanosecond, "clearing a page")
	entryWork    = basis.Estimated(10*sim.Nanosecond, "finding an entry on its page, and reading or setting it")
	openFileWork = basis.Estimated(3*sim.Microsecond, "opening and closing the file, which each read or write does")
)

var zeroPageRecord = basis.Estimated(30, "the bytes of the WAL record for a new page")

type status uint8

const (
	empty status = iota
	readInProgress
	valid
	writeInProgress
)

type slot struct {
	page   int64
	stamp  int64 // page_lru_count
	status status
	dirty  bool
}

// bank is slots that share a lock and a recency counter. Without banks, all slots are one.
type bank struct {
	index, first        int
	numbers, stampLines *cache.Array // from the bank's first slot
}

// description is all that tells one SLRU from another.
type description struct {
	// name starts the names of its locks and lines, as in "XactSLRU", and counters those of its counts, as in "clog_reads".
	name, counters string
	slots          func(*settings.Postgres) int
	// controlLock is its one lock, in a release without banks.
	controlLock shmem.Slot
	file        int
	// durable says that its pages must survive a crash, so that writing one may mean waiting for the disk.
	durable bool
	// truncated says that the pages before the run's first are gone, and so take no room in the kernel's cache.
	truncated bool
	// wraps says that it grows by so many pages that the newest have soon been in every slot.
	wraps bool
}

// slru is the cache. Its slots change only under their bank's exclusive lock, except for their stamps.
type slru struct {
	config               *settings.CommitLog
	files                *storage.Storage
	log                  *wal.Log
	file                 int
	firstPage            int64 // of the file
	durable, syncsWrites bool

	slots      []slot
	counters   []int64 // by bank: cur_lru_count
	latestPage int64
	// groupLSNs holds, for each slot, the last asynchronous commit in each
	// group of its entries. It is empty until there has been one.
	groupLSNs []wal.LSN

	banks                  []bank
	bankSize               int
	bankLocks, bufferLocks *lock.LWLocks
	counterLines           *cache.Array
	contents               *cache.Array // by byte

	accesses, reads *int64

	scanNumbers, scanStamps, recentlyUsed, advanceCounter, storeStamp cpu.Action
}

const (
	pageSize       = int(settings.PageSize)
	groupsPerPage  = 1024
	paddedLockSize = 128
	intSize        = 4
)

// newSLRU returns a cache that has no page of use but the latest.
func newSLRU(d description, s *shmem.Shmem, files *storage.Storage, log *wal.Log, latestPage int64) *slru {
	n := d.slots(s.Config)
	bankSize := min(cmp.Or(s.Config.SLRUBankSize, n), n)
	n = (n + bankSize - 1) / bankSize * bankSize // a release's own size need not suit the banks of a patch
	c := &slru{
		config: &s.Config.CommitLog, files: files, file: d.file, log: log, slots: make([]slot, n), bankSize: bankSize, latestPage: latestPage,
		durable: d.durable, syncsWrites: d.durable && s.Config.SLRUSyncsWrites && s.Config.Fsync,
		accesses: s.Counter(d.counters + "_accesses"), reads: s.Counter(d.counters + "_reads"),
	}
	if name := d.name + "SLRU"; c.config.SLRUBankSize == 0 {
		c.bankLocks = s.NamedLock(name, d.controlLock)
	} else {
		c.bankLocks = s.NewLWLocks(name, n/c.bankSize, s.Memory.NewArray(name, n/c.bankSize, paddedLockSize))
	}
	c.bufferLocks = s.NewLWLocks(d.name+"Buffer", n, s.Memory.NewArray(d.name+"Buffer", n, s.Config.LWLockSize))
	numbers, stamps := s.Memory.NewArray(d.name+"Slots", n, intSize), s.Memory.NewArray(d.name+"Recency", n, intSize)
	for first := 0; first < n; first += c.bankSize {
		offset := settings.Bytes(first) * intSize
		c.banks = append(c.banks, bank{len(c.banks), first, numbers.View(numbers.Name, offset, intSize), stamps.View(stamps.Name, offset, intSize)})
	}
	c.counters = make([]int64, len(c.banks))
	c.counterLines = s.Memory.NewArray(stamps.Name, len(c.banks), intSize)
	c.contents = s.Memory.NewArray(d.name+"Pages", n*pageSize, 1)
	if d.truncated {
		c.firstPage = latestPage
	}
	files.Create(d.file, latestPage-c.firstPage+1)
	if d.wraps {
		c.fillHalf()
	}
	c.slots[c.victim(c.bankOf(latestPage))] = slot{page: latestPage, status: valid}

	c.scanNumbers = func(t *cpu.Task, b, slots int) { c.banks[b].numbers.Scan(t, slots) }
	c.scanStamps = func(t *cpu.Task, b, slots int) { c.banks[b].stampLines.Scan(t, slots) }
	c.recentlyUsed, c.advanceCounter = c.slruRecentlyUsed, c.takeNextStamp
	c.storeStamp = func(t *cpu.Task, b, i int) { c.banks[b].stampLines.Access(t, i-c.banks[b].first, cache.Store) }

	sim.KeepSlice(&s.State, &c.slots)
	sim.KeepSlice(&s.State, &c.counters)
	sim.KeepSlice(&s.State, &c.groupLSNs)
	sim.Keep(&s.State, &c.latestPage)
	s.Machine.Checker.Share("the slots of "+c.bankLocks.Name, &c.slots, &c.counters, &c.groupLSNs).Under(c.bankLocks.Class)
	return c
}

// forgotten stands for any page from before the run, which nobody will ask for.
const forgotten = -1

// fillHalf takes up the first half of each bank, so that a search for a new page passes as many slots as it does on average in a long run.
func (c *slru) fillHalf() {
	for i := range c.slots {
		if i%c.bankSize < c.bankSize/2 {
			c.slots[i] = slot{page: forgotten, status: valid}
		}
	}
}

func (c *slru) bankOf(page int64) *bank { return &c.banks[page%int64(len(c.banks))] }

// lock takes the lock of a page's bank exclusively.
func (c *slru) lock(t *cpu.Task, page int64) {
	c.bankLocks.Acquire(t, c.bankOf(page).index, lock.Exclusive)
}

func (c *slru) unlock(t *cpu.Task, page int64) { c.bankLocks.Release(t, c.bankOf(page).index) }

// touch queues reading or setting the entry at some byte of a slot's page.
func (c *slru) touch(t *cpu.Task, slot, offset int, op cache.Op) {
	t.Compute(entryWork)
	c.contents.Touch(t, slot*pageSize+offset, op)
}

// extend adds a page. That of a durable log is recorded in the WAL.
func (c *slru) extend(t *cpu.Task, page int64) {
	c.lock(t, page)
	if c.zeroPage(t, page); c.durable {
		c.log.Insert(t, zeroPageRecord)
	}
	c.unlock(t, page)
}

// search returns the slot that holds a page, or -1. t holds the bank's lock.
func (c *slru) search(t *cpu.Task, b *bank, page int64) int {
	found, visited := -1, c.bankSize
	for i, s := range c.slots[b.first : b.first+c.bankSize] {
		if s.page == page && s.status != empty {
			found, visited = b.first+i, i+1
			break
		}
	}
	t.Do(c.scanNumbers, b.index, visited)
	t.Compute(searchWork * sim.Time(visited))
	return found
}

// slruRecentlyUsed stamps slot i unless it is the newest already. Its stores
// are made under a shared lock, so readers of different pages bounce their lines.
func (c *slru) slruRecentlyUsed(t *cpu.Task, b, i int) {
	if c.counterLines.Access(t, b, cache.Load) && c.slots[i].stamp != c.counters[b] {
		t.Next(0, c.advanceCounter, b, i)
	}
}

func (c *slru) takeNextStamp(t *cpu.Task, b, i int) {
	if c.counterLines.Access(t, b, cache.Store) {
		c.counters[b]++
		c.slots[i].stamp = c.counters[b]
		t.Next(0, c.storeStamp, b, i)
	}
}

// readPageReadOnly is SimpleLruReadPage_ReadOnly. It returns with the bank locked, in either mode.
func (c *slru) readPageReadOnly(t *cpu.Task, page int64) int {
	b := c.bankOf(page)
	if c.config.SLRUSharedReads {
		c.bankLocks.Acquire(t, b.index, lock.Shared)
		if i := c.search(t, b, page); i >= 0 && c.slots[i].status != readInProgress {
			t.Do(c.recentlyUsed, b.index, i)
			*c.accesses++
			return i
		}
		c.bankLocks.Release(t, b.index)
	}
	c.lock(t, page)
	return c.readPage(t, page, true)
}

// readPage is SimpleLruReadPage. t holds the bank's lock exclusively, but may let go of it meanwhile.
// writeOK accepts a page that is being written out.
func (c *slru) readPage(t *cpu.Task, page int64, writeOK bool) int {
	b := c.bankOf(page)
	for {
		i := c.selectLRUPage(t, b, page)
		switch s := c.slots[i]; {
		case s.page != page || s.status == empty:
			c.readIn(t, b, i, page)
		case s.status == readInProgress || s.status == writeInProgress && !writeOK:
			c.waitIO(t, b, i)
			continue
		}
		t.Do(c.recentlyUsed, b.index, i)
		*c.accesses++
		return i
	}
}

// zeroPage is SimpleLruZeroPage. t holds the bank's lock exclusively.
func (c *slru) zeroPage(t *cpu.Task, page int64) {
	b := c.bankOf(page)
	i := c.selectLRUPage(t, b, page)
	c.assign(t, b, i, page, valid)
	c.slots[i].dirty, c.latestPage = true, page
	t.Compute(zeroingWork)
	t.Do(c.recentlyUsed, b.index, i)
}

func (c *slru) assign(t *cpu.Task, b *bank, i int, page int64, to status) {
	c.slots[i].page, c.slots[i].status = page, to
	clear(c.lsnsOf(i))
	b.numbers.Touch(t, i-b.first, cache.Store)
}

func (c *slru) lsnsOf(i int) []wal.LSN {
	if len(c.groupLSNs) == 0 {
		return nil
	}
	return c.groupLSNs[i*groupsPerPage : (i+1)*groupsPerPage]
}

// selectLRUPage returns the slot that holds a page, or else one that is empty or clean.
func (c *slru) selectLRUPage(t *cpu.Task, b *bank, page int64) int {
	for {
		if i := c.search(t, b, page); i >= 0 {
			return i
		}
		c.counterLines.Touch(t, b.index, cache.Store)
		t.Do(c.scanStamps, b.index, c.bankSize)
		t.Compute(victimWork * sim.Time(c.bankSize))
		c.counters[b.index]++
		i := c.victim(b)
		switch s := c.slots[i]; {
		case s.busy():
			c.waitIO(t, b, i)
		case s.dirty:
			c.writePage(t, b, i, c.syncsWrites)
		default:
			return i
		}
	}
}

func (s slot) busy() bool { return s.status == readInProgress || s.status == writeInProgress }

// victim returns an empty slot, or else the least recently used, but never that of the latest page.
func (c *slru) victim(b *bank) int {
	best := -1
	for i := b.first; i < b.first+c.bankSize; i++ {
		switch s := c.slots[i]; {
		case s.status == empty:
			return i
		case s.page != c.latestPage && (best < 0 || c.goesBefore(s, c.slots[best])):
			best = i
		}
	}
	return best
}

func (c *slru) goesBefore(s, other slot) bool {
	switch {
	case c.config.SLRUAvoidsIO && s.busy() != other.busy():
		return other.busy()
	case s.stamp != other.stamp:
		return s.stamp < other.stamp
	}
	return s.page < other.page
}
