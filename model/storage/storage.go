// Package storage is what lies under a database's files: the kernel's page
// cache, its write-back of dirty pages, and disks.
//
// Calls queue steps and return at once, so a program that must know that its
// I/O has ended Syncs its task. For an untimed task they change the cache and take no time.
//
// Deprecated: It is for bufsim's own use, and will keep working.
//
// # Left out of the OS cache and the disks
//
//   - Linux prefers to keep pages that were read twice, so a large scan evicts more here than it would.
//   - There is no swapping, direct I/O or cost of reclaim, and WAL files take no room in the cache.
//   - There is no file system metadata or journal, and fsync treats all files as one. The costs of growing a file were measured on ext4
//     without a journal.
//   - Write-back is even, where Linux writes expired pages in bursts that matter to tail latency. backend_flush_after and
//     bgwriter_flush_after do nothing.
//   - A disk gives reads and flushes no priority. Linux's I/O schedulers and write-back throttling do, so real clients may wait less.
//   - Disks write no parity or mirror, and flash collects no garbage.
package storage

import (
	"math"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// The work of system calls.
var (
	writeWork   = basis.Estimated(5*sim.Microsecond, "writing a page: a read's copy, and marking the page dirty")
	requestWork = basis.Estimated(8*sim.Microsecond, "a disk request's block layer and interrupt")
	callWork    = basis.Estimated(1*sim.Microsecond, "a write without its copying")
	copyWork    = basis.Estimated(1*sim.Microsecond, "one page more in a sequential write")
)

// maxRequest is the pages of one read-ahead or merged write: Linux's default of 128 kB.
const maxRequest = 16

// Storage is one machine's page cache and disks.
type Storage struct {
	// DiskReads counts the requests to read from the disk, each for one page or several.
	DiskReads  int64
	diskWrites int64 // pages written back

	machine   *cpu.Machine
	files     files
	cache     pageCache
	data, wal *disk
	reading
	writeBack
	growth

	dataWaits, xactWaits waits
	walSync              cpu.Activity

	write, forget, sync, finishSync, flushWAL, flushPage cpu.Action
}

// waits is the wait events for one kind of file.
type waits struct{ read, write, sync cpu.Activity }

// New returns the storage of a point. Until Fill is called every read finds its
// page cached, and nothing depends on the number of clients.
func New(machine *cpu.Machine, state *sim.State, point settings.Point) *Storage {
	s := &Storage{machine: machine, walSync: machine.Activity("IO:WALSync")}
	s.dataWaits, s.xactWaits = newWaits(machine, "IO:DataFile"), newWaits(machine, "IO:SLRU")
	s.cache = pageCache{files: &s.files, capacity: max(int64(point.PageCache(point.Clients).Pages()), 2*maxRequest)}
	s.data = newDisk(&machine.Spec.Disk, machine.Seed.Derive("disk", 0))
	s.wal = s.data
	if machine.Spec.WALDisk.Channels > 0 {
		s.wal = newDisk(&machine.Spec.WALDisk, machine.Seed.Derive("disk", 1))
	}
	s.initWriteBack()
	s.setDirtyLimits(int64(point.PageCache(0).Pages()))
	s.write, s.forget, s.flushWAL = s.writePage, s.truncate, s.syncWAL
	s.sync, s.finishSync, s.flushPage = s.startSync, s.awaitDurable, s.syncPage

	s.initReading()
	s.initGrowth()
	sim.KeepWith(state, &s.files, files.clone)
	sim.Keep(state, &s.dirtyState)
	return s
}

func newWaits(machine *cpu.Machine, prefix string) waits {
	return waits{machine.Activity(prefix + "Read"), machine.Activity(prefix + "Write"), machine.Activity(prefix + "Sync")}
}

func (s *Storage) waitsFor(page uint64) *waits {
	if relationOf(page) == XactRelation {
		return &s.xactWaits
	}
	return &s.dataWaits
}

// Create says that a relation has at least so many blocks when the run starts.
func (s *Storage) Create(relation int, blocks int64) {
	s.cache.grow(s.files.of(Page(relation, 0)), blocks)
}

func resume(*cpu.Task, int, int) {}

// wait blocks t for a request. A what-if that frees a lock also frees the I/O under it.
func wait(t *cpu.Task, until sim.Time, on cpu.Activity) {
	if t.Free == 0 {
		t.BlockUntil(until, on)
	}
}

// Write queues the write of a page into the page cache. It waits only while too much is dirty.
func (s *Storage) Write(t *cpu.Task, page uint64) {
	s.copyIntoFile(t, page)
	t.Do(s.write, staying, int(page))
}

// WriteVictim is Write for a page that has had its whole stay in the pool, and is about to leave.
func (s *Storage) WriteVictim(t *cpu.Task, page uint64) {
	s.copyIntoFile(t, page)
	t.Do(s.write, leaving, int(page))
}

// What becomes of a written page.
const (
	staying = iota
	leaving
)

func (s *Storage) writePage(t *cpu.Task, fate, arg int) {
	page := uint64(arg)
	f, block := s.files.of(page), blockOf(page)
	s.cache.grow(f, block+1)
	if s.cache.tracking {
		s.cache.use(f, block)
	}
	if block = s.foldedBlock(page); fate == leaving {
		block = s.apartFromLatestVictims(page, block)
	}
	if f.markDirty(block) {
		s.dirty++
		s.balanceDirtyPages(t, s.waitsFor(page).write)
	}
}

// FlushPage queues the fsync of a file in which one page has just been written.
func (s *Storage) FlushPage(t *cpu.Task, page uint64) {
	if !t.Untimed {
		t.Compute(requestWork)
		t.Do(s.flushPage, 0, int(page))
	}
}

func (s *Storage) syncPage(t *cpu.Task, _, page int) {
	wait(t, s.data.writeDurably(s.machine.Now(), settings.PageSize), s.waitsFor(uint64(page)).sync)
}

// Forget queues the removal of a relation's blocks from first up to end, which
// need never be written. If they are its last, they leave the cache at once.
func (s *Storage) Forget(t *cpu.Task, relation int, first, end int64) {
	t.Do(s.forget, relation, int(first<<32|min(end, math.MaxUint32)))
}

func (s *Storage) truncate(_ *cpu.Task, relation, blocks int) {
	f := s.files.of(Page(relation, 0))
	first, end := int64(uint64(blocks)>>32), int64(uint32(blocks))
	for block := f.nextDirty(first); block < min(end, f.blocks); block = f.nextDirty(block) {
		s.clean(f, block)
	}
	if end >= f.blocks {
		s.cache.shrink(f, first)
	}
}

// WriteWAL queues a write of WAL into the kernel.
func (s *Storage) WriteWAL(t *cpu.Task, bytes settings.Bytes) {
	t.Compute(callWork + copyWork*sim.Time((bytes+settings.PageSize-1).Pages()))
}

// FlushWAL queues the fdatasync that makes so many written bytes of WAL durable.
func (s *Storage) FlushWAL(t *cpu.Task, bytes settings.Bytes) {
	if !t.Untimed {
		t.Compute(requestWork)
		t.Do(s.flushWAL, 0, int(bytes))
	}
}

func (s *Storage) syncWAL(t *cpu.Task, _, bytes int) {
	wait(t, s.wal.writeDurably(s.machine.Now(), settings.Bytes(bytes)), s.walSync)
}
