package storage

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// writeBack is the kernel's flusher, which sweeps the files in block order.
// Linux writes expired pages in bursts. Here they trickle out at the same mean
// rate, so that a short measurement sees a typical load on the disk.
type writeBack struct {
	dirtyState
	backgroundLimit, dirtyLimit int64

	timer    sim.Timer
	running  bool
	lastRun  sim.Time
	inFlight []sim.Time // the ends of the latest requests, in a ring
	oldest   int        // in inFlight
	lastEnd  sim.Time
	waiters  []waiter
}

// dirtyState is the part of the flusher that outlasts a warm-up.
type dirtyState struct {
	dirty   int64
	cleaned int64   // pages ever written back or cut off
	expired float64 // pages due for writing by their age
	sweep   cursor
}

// waiter is a task that sleeps until cleaned reaches a count.
type waiter struct {
	task  *cpu.Task
	until int64
}

var (
	shortestNap = basis.Estimated(sim.Millisecond, "the shortest time between the flusher's looks for expired pages")
	longestNap  = basis.Estimated(100*sim.Millisecond, "the longest time between the flusher's looks for expired pages")
)

func (s *Storage) setDirtyLimits(cachePages int64) {
	s.backgroundLimit = int64(float64(float64(cachePages)*s.machine.Spec.DirtyBackgroundRatio) / 100)
	s.dirtyLimit = max(int64(float64(float64(cachePages)*s.machine.Spec.DirtyRatio)/100), 0)
}

// balanceDirtyPages makes a task that has dirtied a page wait while too many are dirty.
func (s *Storage) balanceDirtyPages(t *cpu.Task, on cpu.Activity) {
	switch {
	case t.Untimed:
		s.cleanDownTo(s.dirtyLimit)
	case s.dirty > s.dirtyLimit && t.Free == 0:
		s.awaitCleaning(t, s.dirty-s.dirtyLimit, on)
	case !s.running || s.dirty == s.backgroundLimit+1:
		s.wakeFlusher()
	}
}

func (s *Storage) awaitCleaning(t *cpu.Task, pages int64, on cpu.Activity) {
	s.waiters = append(s.waiters, waiter{t, s.cleaned + pages})
	t.Block(on)
	s.wakeFlusher()
}

func (s *Storage) wakeFlusher() {
	if !s.running {
		s.running, s.lastRun = true, s.machine.Now()
	}
	s.machine.Set(s.timer, s.machine.Now())
}

// runFlusher keeps up to one request for each channel in flight.
func (s *Storage) runFlusher() {
	now := s.machine.Now()
	s.expire(now - s.lastRun)
	s.lastRun = now
	for s.wakeWaiters(); s.hasWork(); s.wakeWaiters() {
		if end := s.inFlight[s.oldest]; end > now {
			s.machine.Set(s.timer, end)
			return
		}
		first, pages := s.cleanNextRun()
		end := serve(s.data.channelOf(first), now, s.data.writeTime(pages))
		s.inFlight[s.oldest], s.oldest = end, (s.oldest+1)%len(s.inFlight)
		s.lastEnd = max(s.lastEnd, end)
	}
	if s.running = s.dirty > 0; s.running {
		s.machine.Set(s.timer, now+min(max(s.meanStay()/sim.Time(s.dirty), shortestNap), longestNap))
	}
}

// meanStay is how long a page stays dirty when the disk keeps up. Linux writes
// a whole file once its oldest change has expired.
func (s *Storage) meanStay() sim.Time { return s.machine.Spec.DirtyExpire / 2 }

func (s *Storage) expire(elapsed sim.Time) {
	s.expired += float64(float64(s.dirty)*float64(elapsed)) / float64(s.meanStay())
	s.expired = min(s.expired, float64(s.dirty))
}

func (s *Storage) hasWork() bool {
	return s.dirty > 0 && (s.expired >= 1 || s.dirty > s.backgroundLimit || len(s.waiters) > 0)
}

func (s *Storage) wakeWaiters() {
	waiting := s.waiters[:0]
	for _, w := range s.waiters {
		if s.cleaned >= w.until {
			w.task.Wake()
		} else {
			waiting = append(waiting, w)
		}
	}
	s.waiters = waiting
}

// cleanNextRun takes the next adjacent dirty pages, of which there must be some.
func (s *Storage) cleanNextRun() (first uint64, pages int64) {
	f := &s.files[s.sweep.file]
	for s.sweep.block = f.nextDirty(s.sweep.block); s.sweep.block >= f.blocks; s.sweep.block = f.nextDirty(0) {
		s.sweep.nextFile(s.files)
		f = &s.files[s.sweep.file]
	}
	first = pageIn(s.sweep.file, s.sweep.block)
	for ; pages < maxRequest && f.isDirty(s.sweep.block); pages++ {
		s.clean(f, s.sweep.block)
		s.sweep.block++
	}
	s.expired = max(s.expired-float64(pages), -maxRequest)
	s.diskWrites += pages
	return first, pages
}

func (s *Storage) clean(f *file, block int64) {
	f.markClean(block)
	s.dirty--
	s.cleaned++
}

// cleanDownTo writes pages in no time.
func (s *Storage) cleanDownTo(limit int64) {
	for s.dirty > limit {
		s.cleanNextRun()
	}
}

// Elapse does the write-back that fits in a stretch of untimed running. Call it
// as a warm-up's estimated clock advances, at least once a simulated second.
func (s *Storage) Elapse(elapsed sim.Time) {
	s.expire(elapsed)
	for budget := elapsed * sim.Time(s.data.Channels); budget > 0 && s.hasWork(); {
		_, pages := s.cleanNextRun()
		budget -= s.data.writeTime(pages)
	}
}

// Sync queues a checkpoint's fsync calls: t waits until as many pages as are
// dirty now have been written, and are durable.
func (s *Storage) Sync(t *cpu.Task) {
	t.Compute(requestWork)
	t.Do(s.sync, 0, 0)
}

func (s *Storage) startSync(t *cpu.Task, _, _ int) {
	if t.Untimed {
		s.cleanDownTo(0)
		return
	}
	t.Next(0, s.finishSync, 0, 0)
	s.awaitCleaning(t, s.dirty, s.dataWaits.sync)
}

func (s *Storage) awaitDurable(t *cpu.Task, _, _ int) {
	wait(t, max(s.lastEnd, s.machine.Now())+s.data.DurableWrite, s.dataWaits.sync)
}
