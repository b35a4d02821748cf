package probe

import (
	"cmp"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bufsim/bufsim/sim"
)

// semaphore is a futex of the kind that processes share, as under PostgreSQL's POSIX semaphores.
type semaphore struct{ posted line }

// From linux/futex.h.
const futexWait, futexWake = 0, 1

func (s *semaphore) wait() {
	for s.posted.Swap(0) == 0 {
		// Go must be told of a call that blocks, or its garbage collector would wait for this thread for ever.
		_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&s.posted)), futexWait, 0, 0, 0, 0)
	}
}

func (s *semaphore) post() {
	s.posted.Store(1)
	_, _, _ = unix.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&s.posted)), futexWake, 1, 0, 0, 0)
}

// stamp passes a time from one thread to another.
type stamp struct {
	atomic.Int64
	_ [longestLine]byte
}

func (s *stamp) set() { s.Store(int64(now())) }

func (s *stamp) await(t *trial) sim.Time {
	for s.Load() == 0 && !t.over.Load() {
	}
	return sim.Time(s.Swap(0))
}

// confineThreads sets the affinity of all this process's threads. Those that end meanwhile need none.
func confineThreads(cpus []int) {
	threads, _ := os.ReadDir("/proc/self/task")
	mask := maskOf(cpus...)
	for _, thread := range threads {
		_ = unix.SchedSetaffinityDynamic(int(wholeNumber(thread.Name())), mask)
	}
}

// timeWakeUps has one thread wake the other after each rest, and times what the given function picks.
func (s *realStopwatch) timeWakeUps(t turn, p pair, rest sim.Time, pick func(call, whole sim.Time) sim.Time) (sim.Time, error) {
	// Go's own threads wake many times a millisecond on whichever CPU is idle, which would cut every rest short.
	confineThreads(slices.DeleteFunc(slices.Clone(s.allowed), func(cpu int) bool { return cpu == p.to }))
	defer confineThreads(s.allowed)

	trial, semaphore, slept, woke := &trial{turn: t}, new(semaphore), new(stamp), new(stamp)
	root := os.DirFS("/")
	earlier := readLoad(root, []int{p.to})
	sleeper := startOn(p.to, func() error {
		for !trial.over.Load() {
			slept.set()
			semaphore.wait()
			woke.set()
		}
		return nil
	})
	took, err := trial.run(p.from, func() sim.Time {
		for due := slept.await(trial) + rest; now() < due; { // a sleep would end late, and let the socket go idle
		}
		before, start := now(), now()
		start += start - before // what reading the clock takes, which is a microsecond with some
		semaphore.post()
		returned := now()
		return max(pick(returned-start, woke.await(trial)-start), 0)
	})
	semaphore.post()
	err = cmp.Or(<-sleeper, err)
	if err == nil && readLoad(root, []int{p.to}).mostlyBusySince(earlier) {
		err = errBusy // that timed pre-emptions, and not an idle CPU's wake-ups
	}
	return took, err
}

func (s *realStopwatch) wakeCall(t turn, p pair, rest sim.Time) (sim.Time, error) {
	return s.timeWakeUps(t, p, rest, func(call, _ sim.Time) sim.Time { return call })
}

func (s *realStopwatch) wakeUp(t turn, p pair, rest sim.Time) (sim.Time, error) {
	return s.timeWakeUps(t, p, rest, func(_, whole sim.Time) sim.Time { return whole })
}
