// Package aio is storage/aio: reads that one process starts, and that it or another carries out and completes.
package aio

import (
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// System is one server's reads.
type System struct {
	*shmem.Shmem
	// Complete is the buffer manager's part of a read's end: it verifies the pages and marks them valid.
	Complete func(t *cpu.Task, h *Handle)

	files     *storage.Storage
	method    method // nil if all reads are synchronous
	processes []*process
	waiting   cpu.Activity
	// unfinished counts the reads that have been staged and not completed.
	unfinished int
}

// method is IoMethodOps.
type method interface {
	submit(p *process, staged []*Handle)
	// waitOne returns once a read that has been submitted is complete. It reports false at once if that needs no help from t.
	waitOne(t *cpu.Task, read Ref) bool
	// checkOne completes a read if that needs t's help but no wait.
	checkOne(t *cpu.Task, read Ref)
	readers() []shmem.Background
}

// process is PgAioBackend.
type process struct {
	*cpu.Task
	inBatch bool
	staged  []*Handle
	// inFlight has the reads that it has submitted and not yet seen to be complete, the oldest first.
	inFlight []*Handle
	toWake   []*cpu.Task
	ring     *ring // with io_uring
}

const (
	submitBatchSize = 32
	// maxConcurrency is io_max_concurrency. PostgreSQL lowers it to the limit on pins, which then binds first.
	maxConcurrency = 64
)

var handleWork = basis.Estimated(200*sim.Nanosecond, "filling in a read's handle, or running its callbacks")

// New returns the reads of a server that has read streams.
func New(s *shmem.Shmem, files *storage.Storage, point settings.Point) *System {
	a := &System{Shmem: s, files: files, waiting: s.Machine.Activity("IO:AioIoCompletion")}
	switch {
	case s.Config.ScanReads != settings.Asynchronously:
	case s.Config.IOMethod == settings.WorkerIO:
		a.method = newWorkerPool(a, point.Run.Start)
	case s.Config.IOMethod == settings.UringIO:
		a.method = newUring(a, point)
	}
	return a
}

// Asynchronous reports whether a read can be under way while its owner does something else.
func (a *System) Asynchronous() bool { return a.method != nil }

// Readers returns the processes that read for others: I/O workers, or the kernel's threads.
func (a *System) Readers() []shmem.Background {
	if a.method == nil {
		return nil
	}
	return a.method.readers()
}

func (a *System) processOf(t *cpu.Task) *process {
	for len(a.processes) <= t.ID {
		a.processes = append(a.processes, &process{Task: a.Machine.Tasks()[len(a.processes)]})
	}
	return a.processes[t.ID]
}

// Acquire readies one of t's handles for a read from a page on. It waits while t has too many in flight.
func (a *System) Acquire(t *cpu.Task, h *Handle, first buffer.Tag) {
	p := a.processOf(t)
	if len(p.staged) >= submitBatchSize {
		a.SubmitStaged(t)
	}
	if len(p.staged)+len(p.inFlight) >= maxConcurrency {
		t.Sync()
		p.inFlight = slices.DeleteFunc(p.inFlight, func(h *Handle) bool { return h.state == completed })
	}
	if len(p.staged)+len(p.inFlight) >= maxConcurrency {
		a.SubmitStaged(t)
		a.Wait(t, p.inFlight[0].Ref())
	}
	t.Compute(handleWork)
	h.reset(p, first)
}

// Stage is pgaio_io_stage, for a handle that has all its buffers. A synchronous read is complete when it returns.
func (a *System) Stage(t *cpu.Task, h *Handle, synchronous bool) {
	p := a.processOf(t)
	a.unfinished++
	if synchronous {
		h.state, h.synchronous = submitted, true
		a.performSynchronously(p, h)
		return
	}
	if p.staged = append(p.staged, h); !p.inBatch {
		a.SubmitStaged(t)
	}
}

// EnterBatchMode makes t's reads wait to be submitted together. Until ExitBatchMode it must not wait for anyone who may wait for them.
func (a *System) EnterBatchMode(t *cpu.Task) { a.processOf(t).inBatch = true }

// ExitBatchMode submits them.
func (a *System) ExitBatchMode(t *cpu.Task) {
	a.processOf(t).inBatch = false
	a.SubmitStaged(t)
}

// SubmitStaged hands t's staged reads to the method.
func (a *System) SubmitStaged(t *cpu.Task) {
	if p := a.processOf(t); len(p.staged) > 0 {
		a.method.submit(p, p.staged)
		p.staged = p.staged[:0]
	}
}

// prepareSubmit is called by a program that has Synced.
func (p *process) prepareSubmit(h *Handle) {
	h.state, p.inFlight = submitted, append(p.inFlight, h)
}

// Advise queues smgrprefetch.
func (a *System) Advise(t *cpu.Task, first buffer.Tag, pages int) {
	a.files.Advise(t, uint64(first), pages)
}

func (a *System) performSynchronously(p *process, h *Handle) {
	a.files.ReadPages(p.Task, uint64(h.first), len(h.Buffers))
	h.copiedBy = p.Task
	a.processCompletion(p, h)
}

// processCompletion is pgaio_io_process_completion. Whoever calls it pays for the checksums, and wakes those who wait.
func (a *System) processCompletion(p *process, h *Handle) {
	p.Compute(handleWork)
	a.Complete(p.Task, h)
	if p.Sync(); h.state != submitted {
		sim.Fail("%s completed a read of %s that was not under way", p.Name, h.owner.Name)
	}
	h.state = completed
	a.unfinished--
	h.reclaim(p)
	// The owner may use the handle again at once, so its waiters are taken off it first.
	p.toWake, h.waiters = append(p.toWake[:0], h.waiters...), h.waiters[:0]
	for _, waiter := range p.toWake {
		a.Post(p.Task, waiter)
	}
}

// Done is pgaio_wref_check_done. It Syncs.
func (a *System) Done(t *cpu.Task, read Ref) bool {
	if t.Sync(); !read.done(t) && a.method != nil && a.Config.AdaptiveReadAhead {
		a.method.checkOne(t, read)
		t.Sync()
	}
	return a.seenDone(t, read)
}

func (a *System) seenDone(t *cpu.Task, read Ref) bool {
	if read.current() && read.done(t) {
		read.handle.reclaim(a.processOf(t))
	}
	return read.done(t)
}

// Wait is pgaio_io_wait: it returns once a read, t's own or another's, is complete.
func (a *System) Wait(t *cpu.Task, read Ref) {
	for t.Sync(); !a.seenDone(t, read); t.Sync() {
		if h := read.handle; h.state != submitted || h.synchronous || !a.method.waitOne(t, read) {
			h.waiters = append(h.waiters, t)
			t.Await(a.waiting)
		}
	}
}

// CheckAtRest fails the simulation if a read is left, in a queue or anywhere else, once all processes are at rest.
func (a *System) CheckAtRest() {
	if a.unfinished != 0 {
		sim.Fail("%d reads are unfinished, though all processes are at rest", a.unfinished)
	}
	for _, p := range a.processes {
		if len(p.staged)+len(p.inFlight) > 0 {
			sim.Fail("%s has come to rest without waiting for its reads", p.Name)
		}
	}
}
