package probe

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bufsim/bufsim/sim"
)

// realStopwatch times this machine. The files named after what they time have its methods.
type realStopwatch struct {
	allowed []int // CPUs
	memory  *chain
	file    *cachedFile
}

func (s *realStopwatch) close() {
	if s.memory != nil {
		s.memory.free()
	}
	if s.file != nil {
		s.file.close()
	}
	s.memory, s.file = nil, nil
}

var programStart = time.Now()

// now reads the monotonic clock, which all CPUs share.
func now() sim.Time { return sim.Time(time.Since(programStart)) * sim.Nanosecond }

// maskOf returns the kernel's form of a set of CPUs or of nodes.
func maskOf(members ...int) unix.CPUSetDynamic {
	mask := unix.NewCPUSet(mostCPUs)
	for _, member := range members {
		mask.Set(member)
	}
	return mask
}

// startOn runs work in a thread that is pinned to a CPU. The channel tells when it is done.
func startOn(cpu int, work func() error) <-chan error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // never unlocked, so Go ends the thread, and nothing else inherits its settings
		if err := unix.SchedSetaffinityDynamic(0, maskOf(cpu)); err != nil {
			done <- fmt.Errorf("a thread cannot be pinned to its CPU: %w", err)
			return
		}
		done <- work()
	}()
	return done
}

// trial is one or two threads at work for a turn.
type trial struct {
	turn
	_ [longestLine]byte
	// over tells a thread to stop waiting for the other. It has a line to itself, so that looking costs nothing.
	over atomic.Bool
	_    [longestLine]byte
}

// longestLine keeps two words out of any processor's line, and out of the pair of lines that x86 fetches together.
const longestLine = 256

const (
	fewestBatches = 5
	// grace is how long a turn is stretched for those, if the threads must share their CPUs.
	grace = 100 * time.Millisecond
	// goThreads is for two that spin, and for the timer that stops them. Go would allow fewer under a quota.
	goThreads = 4
)

// run repeats a batch on a CPU, and returns the median of what it gives. A batch
// should be far shorter than a time slice, so that most are not interrupted.
func (t *trial) run(cpu int, batch func() sim.Time) (sim.Time, error) {
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), goThreads))
	ctx, cancel := context.WithTimeout(t.ctx, t.length+grace)
	defer cancel()
	context.AfterFunc(ctx, func() { t.over.Store(true) })
	defer t.over.Store(true)

	var times []sim.Time
	err := <-startOn(cpu, func() error {
		batch() // to meet the other thread, and warm the caches
		for start := time.Now(); time.Since(start) < t.length || len(times) < fewestBatches; {
			took := batch()
			if t.over.Load() {
				break
			}
			times = append(times, took)
		}
		return nil
	})
	switch {
	case err != nil:
		return 0, err
	case len(times) < fewestBatches:
		return 0, errBusy
	}
	return median(times), nil
}

// timeAlone is a trial of one thread.
func timeAlone(t turn, cpu int, batch func() sim.Time) (sim.Time, error) {
	return (&trial{turn: t}).run(cpu, batch)
}

// timeEach returns the time of one of the operations that work does.
func timeEach(operations int, work func()) sim.Time {
	start := now()
	work()
	return (now() - start + sim.Time(operations/2)) / sim.Time(operations)
}
