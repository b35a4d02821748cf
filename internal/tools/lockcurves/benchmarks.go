package lockcurves

import (
	"fmt"
	"math"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// bench is a machine whose threads all increment one counter.
type bench struct {
	Trial
	memory     *cache.Memory
	lines      *cache.Array
	operations int
}

// The items of bench.lines, a cache line each.
const (
	lockLine = iota
	counterLine
)

// operation queues the steps of one pass through a benchmark's loop.
type operation func(t *cpu.Task)

var benchmarks = map[string]func(*bench) operation{
	"fetch-add":      func(b *bench) operation { return b.increment(cache.Atomic) },
	"cas-loop":       func(b *bench) operation { return b.increment(cache.CAS) },
	"refcount":       (*bench).addThenSubtract,
	"read-lock":      (*bench).addThenSubtract, // which is all that Linux's rwlock does without writers
	"spinlock":       func(b *bench) operation { return b.spinlock(false) },
	"spinlock-pause": func(b *bench) operation { return b.spinlock(true) },
	"ticket-lock":    (*bench).ticketLock,
}

func (b *bench) increment(op cache.Op) operation {
	return func(t *cpu.Task) { b.lines.Touch(t, counterLine, op) }
}

func (b *bench) addThenSubtract() operation {
	return func(t *cpu.Task) {
		b.lines.Touch(t, lockLine, cache.Atomic)
		t.Delay(b.Hold, cpu.Computing) // the benchmark watches the clock, so the core's speed is of no account
		b.lines.Touch(t, lockLine, cache.Atomic)
	}
}

// spinlock is PostgreSQL's, made to test before each try and never to sleep.
func (b *bench) spinlock(pause bool) operation {
	here := []settings.Architecture{b.memory.Machine.Spec.Architecture}
	spec := &settings.Locks{SpinTestFirst: here, SpinTestOnRetry: here, SpinsPerDelay: math.MaxInt32}
	if pause {
		spec.SpinPause = here
	}
	locks := lock.NewSystem(b.memory, spec).NewSpinlocks("Counter", 1, b.lines)
	take := func(t *cpu.Task, i, _ int) { locks.Take(t, i) }
	return func(t *cpu.Task) {
		t.Do(take, lockLine, 0)
		b.criticalSection(t)
		locks.Release(t, lockLine)
	}
}

// incrementWork is a plain increment, which must wait for the last one's store.
const incrementWork = 2 * sim.Nanosecond

func (b *bench) criticalSection(t *cpu.Task) {
	t.Compute(incrementWork)
	b.lines.Touch(t, counterLine, cache.Store)
}

// Simulate returns the nanoseconds that one operation of a trial takes, for the whole machine.
func Simulate(spec *settings.Machine, trial Trial) (nanoseconds float64, err error) {
	build := benchmarks[trial.Benchmark]
	if build == nil {
		return 0, fmt.Errorf("there is no benchmark %q", trial.Benchmark)
	}
	machine := cpu.NewMachine(spec, 1)
	b := &bench{Trial: trial, memory: cache.NewMemory(machine)}
	b.lines = b.memory.NewArray("Counter", 2, spec.LineSize)
	operate := build(b)
	for range trial.Threads {
		t := machine.NewTask("thread")
		t.StartSteps(0, func() {
			b.operations++
			operate(t)
		})
	}
	err = sim.Catch(func() { nanoseconds = b.measure() })
	return nanoseconds, err
}

func (b *bench) measure() float64 {
	machine := b.memory.Machine
	operations, length := 5000+20*b.Threads, sim.Time(0)
	if b.Threads > machine.Spec.Threads() {
		length = 2 * machine.Spec.SchedulerPeriod // so that each thread is pre-empted
	}
	b.run(operations/4, length/2) // a warm-up
	start := machine.Now()
	b.run(operations, length)
	return float64(machine.Now()-start) / float64(sim.Nanosecond) / float64(b.operations)
}

// run goes on for some operations or, if that is given, for a length of time.
func (b *bench) run(operations int, length sim.Time) {
	machine := b.memory.Machine
	b.operations = 0
	machine.Run(machine.Now()+length, math.MaxInt64)
	for limit := machine.Now() + sim.Second; b.operations == 0 || length == 0 && b.operations < operations; {
		machine.Run(machine.Now()+10*sim.Microsecond, math.MaxInt64)
		if machine.Now() > limit {
			sim.Fail("%s with %d threads has stopped making progress", b.Benchmark, b.Threads)
		}
	}
}
