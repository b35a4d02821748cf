package aio

import (
	"slices"
	"strconv"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// uring is method_io_uring.c, with the kernel's side of it. Each process has a ring of its own, so there is no shared queue.
// The kernel only copies the pages. Whoever waits for one of a ring's reads completes all of them that are ready.
type uring struct {
	*System
	completionLocks *lock.LWLocks // by ring
	// results has, by ring, the reads whose pages are there, or are due from the disk at a known time.
	results [][]*Handle
	rings   int
	*offloads
	threads   []*kernelThread
	executing cpu.Activity
	sleep     cpu.Action
}

// ring is one process's.
type ring struct {
	number int
	// sleeper is the holder of its lock, while that waits for a result.
	sleeper *cpu.Task
}

// offloads is the reads for which the kernel uses a thread. A real process has threads of its own; here all share one set.
type offloads struct {
	idle    []*kernelThread
	backlog []*Handle
}

// offloadAbove is the reads in flight beyond which PostgreSQL sets IOSQE_ASYNC.
const offloadAbove = 4

var (
	entryWork   = basis.Estimated(300*sim.Nanosecond, "the kernel's taking a request from an io_uring, or posting its result")
	mostThreads = basis.Estimated(512, "the kernel's io_uring threads that are simulated; further reads queue for them")
)

func newUring(a *System, point settings.Point) *uring {
	u := &uring{System: a, offloads: &offloads{}, executing: a.Machine.Activity("IO:AioIoUringExecution")}
	rings := point.Processes()
	u.completionLocks = a.NewLWLocks("AioUringCompletion", rings, a.Memory.NewArray("AioUringCompletion", rings, 2*a.Machine.Spec.LineSize))
	u.sleep, u.results = u.waitForResult, make([][]*Handle, rings)
	const threadsPerCPU = 4 // Linux's limit for one process
	each := min(max(a.Config.EffectiveIOConcurrency, a.Config.MaintenanceIOConcurrency, 1), maxConcurrency, threadsPerCPU*a.Machine.Spec.Threads())
	for n := range min(each*(a.Backends+1), mostThreads) {
		u.threads = append(u.threads, &kernelThread{reader: reader{system: a, name: "IoUringThread" + strconv.Itoa(n)}, uring: u})
	}
	u.idle = slices.Clone(u.threads)
	slices.Reverse(u.idle)
	a.Machine.Checker.Share("the kernel's io_uring threads", &u.offloads).And("the results in the io_urings", &u.results)
	return u
}

func (u *uring) readers() (all []shmem.Background) {
	for _, thread := range u.threads {
		all = append(all, thread)
	}
	return all
}

// submit is pgaio_uring_submit, and io_uring_enter. That copies cached pages at once, unless told to leave them to a thread.
func (u *uring) submit(p *process, staged []*Handle) {
	if p.ring == nil {
		p.ring = &ring{number: u.rings}
		u.rings++
	}
	p.Compute(u.Machine.Spec.ReadCall)
	for _, h := range staged {
		p.Compute(entryWork)
		p.Sync()
		large := u.Config.IOUringOffloadSize > 0 && settings.Pages(len(h.Buffers)) >= u.Config.IOUringOffloadSize
		offload := len(p.inFlight) > offloadAbove || large
		if p.prepareSubmit(h); offload {
			u.offload(p, h)
			continue
		}
		if h.readyAt = u.files.BeginRead(p.Task, uint64(h.first), len(h.Buffers)); h.readyAt <= u.Machine.Now() {
			u.copyPages(p, h)
		}
		u.post(p, h)
	}
}

func (u *uring) copyPages(p *process, h *Handle) {
	u.files.CopyPages(p.Task, uint64(h.first), len(h.Buffers))
	h.copiedBy = p.Task
}

// post adds a result to its ring, and wakes whoever waits there.
func (u *uring) post(p *process, h *Handle) {
	p.Compute(entryWork)
	p.Sync()
	r := h.owner.ring
	if u.results[r.number] = append(u.results[r.number], h); r.sleeper != nil && r.sleeper.Asleep() {
		r.sleeper.Wake()
		r.sleeper = nil
		p.Compute(u.Machine.Spec.WakeCall)
	}
}

// waitOne is pgaio_uring_wait_one.
func (u *uring) waitOne(t *cpu.Task, read Ref) bool {
	owner := read.handle.owner
	u.completionLocks.Acquire(t, owner.ring.number, lock.Exclusive)
	for ; !read.done(t); t.Sync() {
		if u.ready(owner.ring) < 0 {
			t.Compute(u.Machine.Spec.ReadCall)
			t.Do(u.sleep, owner.ID, 0)
			t.Sync()
			owner.ring.sleeper = nil
		}
		u.drainLocked(u.processOf(t), owner.ring)
	}
	u.completionLocks.Release(t, owner.ring.number)
	return true
}

// checkOne is pgaio_uring_check_one.
func (u *uring) checkOne(t *cpu.Task, read Ref) {
	if r := read.handle.owner.ring; r != nil && u.ready(r) >= 0 && u.completionLocks.TryAcquire(t, r.number, lock.Exclusive) {
		u.drainLocked(u.processOf(t), r)
		u.completionLocks.Release(t, r.number)
	}
}

// ready returns the place of the first result that can be taken now, or -1.
func (u *uring) ready(r *ring) int {
	return slices.IndexFunc(u.results[r.number], func(h *Handle) bool { return h.readyAt <= u.Machine.Now() })
}

// waitForResult is the action of io_uring_wait_cqes.
func (u *uring) waitForResult(t *cpu.Task, owner, _ int) {
	r := u.processes[owner].ring
	if u.ready(r) >= 0 {
		return
	}
	if r.sleeper = t; len(u.results[r.number]) == 0 {
		t.Block(u.executing)
		return
	}
	due := u.results[r.number][0].readyAt
	for _, h := range u.results[r.number] {
		due = min(due, h.readyAt)
	}
	t.BlockUntil(due, u.executing)
}

// drainLocked completes the reads that are ready as it starts. Pages that had to come from the disk are copied only now.
func (u *uring) drainLocked(p *process, r *ring) {
	began, posted := u.Machine.Now(), len(u.results[r.number])
	for i := 0; posted > 0; posted-- {
		p.Sync()
		h := u.results[r.number][i]
		if h.readyAt > began {
			i++
			continue
		}
		if u.results[r.number] = slices.Delete(u.results[r.number], i, i+1); h.copiedBy == nil {
			u.copyPages(p, h)
		}
		u.processCompletion(p, h)
	}
}

// offload gives a read to the thread that has been idle for the shortest time. p has Synced.
func (u *uring) offload(p *process, h *Handle) {
	u.backlog = append(u.backlog, h)
	if last := len(u.idle) - 1; last >= 0 {
		thread := u.idle[last]
		u.idle = u.idle[:last]
		u.Post(p.Task, thread.Task)
	}
}

// kernelThread is one of io-wq's. It makes an ordinary read, which waits for the disk.
type kernelThread struct {
	reader
	uring *uring
}

func (k *kernelThread) Round(t *cpu.Task) (unfinished bool) {
	for u := k.uring; ; u.idle = append(u.idle, k) {
		for k.waitLatch(); len(u.backlog) > 0; t.Sync() {
			h := u.backlog[0]
			u.backlog = slices.Delete(u.backlog, 0, 1)
			u.files.ReadPages(t, uint64(h.first), len(h.Buffers))
			h.copiedBy = t
			u.post(k.process, h)
		}
	}
}
