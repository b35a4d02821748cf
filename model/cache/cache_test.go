package cache

import (
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

const ns = sim.Nanosecond

// twoSockets has cores 0 and 1 on one cache, 2 and 3 on another, and 4 to 7 on the other socket.
func twoSockets() *settings.Machine {
	spec := simtest.Spec(2, 4, 2)
	spec.CoresPerL3, spec.SMTThroughput = 2, []float64{1, 2}
	return spec
}

// access is an operation on an item of 32 bytes, from a core.
type access struct {
	core int
	op   Op
	item int
}

// play starts each access a gap after the last, and returns how long each took.
func play(t *testing.T, spec *settings.Machine, gap sim.Time, accesses ...access) []sim.Time {
	m := simtest.NewMachine(t, spec)
	array := NewMemory(m).NewArray("Test", 1<<14, 32)
	took, used := make([]sim.Time, len(accesses)), make([]int, spec.Cores)
	for i, a := range accesses {
		task, start := m.NewTask("task"), gap*sim.Time(i)
		task.PlaceOn(a.core, used[a.core]%spec.ThreadsPerCore)
		used[a.core]++
		task.Start(start, func() {
			array.Touch(task, a.item, a.op)
			task.Settle()
			took[i] = (m.Now() - start) / ns
		})
	}
	simtest.Run(t, m, sim.Second)
	return took
}

func TestWhatAnAccessToAnIdleLineCosts(t *testing.T) {
	const nextLine, sameSlot = 2, 2 * trackedLines
	written := access{0, Store, 0}
	for name, c := range map[string]struct {
		accesses []access
		want     sim.Time // of the last, in ns
	}{
		"a cold line comes from the cache":     {[]access{written}, 20},
		"an owned line is free to read":        {[]access{written, {0, Load, 0}}, 0},
		"an atomic on it costs only itself":    {[]access{written, {0, Atomic, 0}}, 5},
		"from a core of the same cache":        {[]access{written, {1, Load, 0}}, 40},
		"from another cache of the socket":     {[]access{written, {2, Load, 0}}, 70},
		"from another socket":                  {[]access{written, {4, Atomic, 0}}, 105},
		"a load and a swap are two transfers":  {[]access{written, {4, CAS, 0}}, 208},
		"readers keep their copies":            {[]access{written, {4, Load, 0}, {1, Load, 0}, {4, Load, 0}}, 0},
		"until someone writes":                 {[]access{written, {4, Load, 0}, written, {4, Load, 0}}, 100},
		"a write waits for the furthest copy":  {[]access{written, {4, Load, 0}, {1, Load, 0}, written}, 100},
		"a neighbour on the line takes it too": {[]access{written, {4, Store, 1}, written}, 100},
		"one on the next line does not":        {[]access{written, {4, Store, nextLine}, written}, 0},
		"a line long unused is cold again":     {[]access{written, {0, Store, sameSlot}, written}, 20},
	} {
		if took := play(t, twoSockets(), sim.Microsecond, c.accesses...); took[len(took)-1] != c.want {
			t.Errorf("%s: the accesses took %d ns, want %d for the last", name, took, c.want)
		}
	}
}

func TestHowABusyLineServesItsQueue(t *testing.T) {
	farThenNear := []access{{0, Atomic, 0}, {4, Atomic, 0}, {1, Atomic, 0}}
	for name, c := range map[string]struct {
		change   func(*settings.Machine)
		accesses []access
		want     []sim.Time
	}{
		"in turn":             {func(*settings.Machine) {}, farThenNear, []sim.Time{25, 130, 235}},
		"at a share":          {func(m *settings.Machine) { m.Handoff = 0.5 }, farThenNear, []sim.Time{25, 80, 135}},
		"nearest first":       {func(m *settings.Machine) { m.NearWindow = 2 }, farThenNear, []sim.Time{25, 175, 70}},
		"slowed by the rest":  {func(m *settings.Machine) { m.QueueCost = 7 * ns }, farThenNear, []sim.Time{25, 137, 242}},
		"siblings take turns": {func(*settings.Machine) {}, []access{{0, Atomic, 0}, {0, Atomic, 0}}, []sim.Time{25, 30}},
	} {
		spec := twoSockets()
		c.change(spec)
		if took := play(t, spec, 0, c.accesses...); !slices.Equal(took, c.want) {
			t.Errorf("%s: the accesses took %d ns, want %d", name, took, c.want)
		}
	}
}

func TestOnlyOneOfTwoRacingSwapsSucceedsAtFirst(t *testing.T) {
	// Both load the value that the first access leaves; the loser must swap twice.
	race := func(op Op) []sim.Time {
		return play(t, twoSockets(), 0, access{0, Store, 0}, access{4, op, 0}, access{6, op, 0})
	}
	once, retried := race(TestThenSwap), race(CAS)
	if retry := failedSwap/ns + 5; retried[1] != once[1] || retried[2] != once[2]+retry {
		t.Errorf("the exchanges took %d ns and the compare-and-swap loops %d, want %d more for the last", once, retried, retry)
	}
}

func TestRetryingASwapNeverCountsAsCPUTime(t *testing.T) {
	for _, retention := range []sim.Time{0, 100 * ns} {
		spec := twoSockets()
		spec.Retention = retention
		m := simtest.NewMachine(t, spec)
		array, swaps := NewMemory(m).NewArray("Test", 1, 64), sim.Time(0)
		swap := func(task *cpu.Task, _, _ int) {
			if array.Access(task, 0, CAS) {
				swaps++
			}
		}
		for range spec.Cores {
			simtest.Start(m, 0, func(task *cpu.Task) {
				for {
					task.Do(swap, 0, 0)
				}
			})
		}
		simtest.Run(t, m, sim.Millisecond)
		if each := m.TakeTimes()["CPU"] / swaps; each < spec.Atomic || each > spec.Atomic+loadToSwap {
			t.Errorf("with a retention of %v, each swap that succeeded took %v of CPU time", retention, each)
		}
	}
}

func TestPreferringNearCoresStarvesNobody(t *testing.T) {
	spec := twoSockets()
	spec.NearWindow = 8
	m := simtest.NewMachine(t, spec)
	array := NewMemory(m).NewArray("Test", 1, 64)
	var counts [3]int
	for i, core := range []int{0, 1, 4} {
		task := m.NewTask("task")
		task.PlaceOn(core, 0)
		task.StartSteps(0, func() {
			counts[i]++
			array.Touch(task, 0, Atomic)
		})
	}
	simtest.Run(t, m, sim.Millisecond)
	if near, far := counts[0]+counts[1], counts[2]; far >= near/2 || far < near/(spec.NearWindow+1) {
		t.Errorf("two near cores and a far one did %v operations", counts)
	}
}

func TestAScanPaysForTheLinesThatChanged(t *testing.T) {
	m := simtest.NewMachine(t, simtest.Spec(2, 1, 1))
	array := NewMemory(m).NewArray("Test", 8, 32)
	var took []sim.Time
	simtest.Start(m, 0, func(task *cpu.Task) {
		for range 3 {
			task.Do(func(*cpu.Task, int, int) { array.Scan(task, 8) }, 0, 0)
			task.Settle()
			took = append(took, m.TakeTimes()["Stall:Test"]/ns)
			task.Compute(sim.Millisecond)
		}
	})
	writer := m.NewTask("writer")
	writer.Start(1500*sim.Microsecond, func() { array.Touch(writer, 5, Store) })
	simtest.Run(t, m, sim.Second)
	if want := []sim.Time{4 * 20, 0, 100}; !slices.Equal(took, want) {
		t.Errorf("the scans stalled for %d ns, want %d", took, want)
	}
}

func TestALargeStructureIsReadFromItsHomeNode(t *testing.T) {
	m := simtest.NewMachine(t, twoSockets())
	task, huge := m.NewTask("on node 0"), NewMemory(m).NewBulk(1<<20*settings.MB)
	simtest.Near(t, "a read from any node", huge.Latency(task, 0), 120*ns, 0.01)
	huge.Home = func(index int) int { return index }
	simtest.Near(t, "a local read", huge.Latency(task, 0), 90*ns, 0.01)
	simtest.Near(t, "a remote read", huge.Latency(task, 1), 150*ns, 0.01)
}

func BenchmarkIdleLine(b *testing.B) {
	m := simtest.NewMachine(b, twoSockets())
	array := NewMemory(m).NewArray("Test", 1<<10, 64)
	task, index := m.NewTask("task"), 0
	task.StartSteps(0, func() {
		index = (index + 7) % (1 << 10)
		array.Touch(task, index, Atomic)
	})
	m.Run(sim.Horizon, int64(b.N))
}
