package probe

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bufsim/bufsim/internal/kernel"
	"github.com/bufsim/bufsim/sim"
)

func TestEachDistanceHasItsOwnTime(t *testing.T) {
	newFake(twoEpycs).probe(t).has(
		`transfer_l3 = "31ns" # measured`, `transfer_socket = "112ns" # measured`, `transfer_remote = "251ns" # measured`,
		`l3_latency = "15ns" # measured`, `memory_local = "100ns" # measured`, `memory_remote = "220ns" # measured`,
		`atomic = "5ns" # measured`, `pause = "21ns" # measured`, "speed = 1.9 # borrowed")
}

func TestALargeHostIsSampledWithinTheDuration(t *testing.T) {
	f := newFake(twoEpycs)
	f.probe(t)
	if len(f.pairs) != 3*mostPairs || f.spent > DefaultDuration || f.spent < DefaultDuration*99/100 {
		t.Errorf("%d pairs were timed, and the turns add up to %s", len(f.pairs), f.spent)
	}
	caches := map[int]bool{}
	for p := range f.pairs {
		caches[f.part(p.from, f.caches)], caches[f.part(p.to, f.caches)] = true, true
	}
	if len(caches) < 20 {
		t.Errorf("the pairs lie under only %d of the 24 caches", len(caches))
	}
}

func TestAHostThatOverrunsEveryTurnStillGetsATableWithinAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // on a pretended clock
		f, start := newFake(twoEpycs), time.Now()
		f.disturb = func(_ string, t turn, took sim.Time) (sim.Time, error) {
			select {
			case <-time.After(10 * t.length):
			case <-t.ctx.Done():
			}
			return took, nil
		}
		got := f.probe(t)
		got.has("cores = 192 # measured", `atomic = "2.3ns" # borrowed`)
		got.warns("the host was too slow")
		if took := time.Since(start); took >= time.Minute {
			t.Errorf("it took %s", took)
		}
	})
}

func TestTheModelTakesAsLongAsTheHost(t *testing.T) {
	for _, flags := range []string{"fpu", "fpu hypervisor"} {
		f := newFake(twoEpycs)
		f.write("proc/cpuinfo", "model name: AMD EPYC\nflags: "+flags)
		m := f.probe(t).machine
		call := m.WakeCall.Times(1 / m.Speed)
		for what, times := range map[string][2]sim.Time{
			"the waker's call":             {call, 2 * us},
			"a wake-up after a short rest": {call + kernel.WakeDelay(m, 20*us, 0), 5 * us},
			"a wake-up after a long rest":  {call + kernel.WakeDelay(m, 3000*us, 0), 45 * us},
			"a read":                       {m.ReadCall.Times(1/m.Speed) + kernel.PageCopy(m), 6 * us},
		} {
			if model, host := times[0], times[1]; model < host.Times(0.98) || model > host.Times(1.02) {
				t.Errorf("with flags %q, %s takes %s in the model and %s on the host", flags, what, model, host)
			}
		}
		if m.IdleResidency <= 160*us || m.IdleResidency >= 320*us {
			t.Errorf("the core sleeps deeply after 200us, not %s", m.IdleResidency)
		}
	}
}

func TestAQuickReadHasAQuickCopyAndAWholeCall(t *testing.T) {
	f := newFake(desktop)
	f.times["page"] = 1 * us // less than the model's copy
	m := f.probe(t).machine
	if m.ReadCall < f.times["byte"].Times(m.Speed) {
		t.Errorf("read_call is %s at speed %g", m.ReadCall, m.Speed)
	}
	if whole := m.ReadCall.Times(1/m.Speed) + kernel.PageCopy(m); whole < 980*ns || whole > 1020*ns {
		t.Errorf("a read takes %s, with a copy_overlap of %d", whole, m.CopyOverlap)
	}
}

func TestAnotherNodeOfTheSocketLiesAThirdOfTheWay(t *testing.T) {
	newFake(shape{sockets: 1, nodes: 4, caches: 4, cores: 16, threadsPerCore: 1}).probe(t).has(`memory_remote = "160ns" # measured`)
	newFake(shape{sockets: 2, nodes: 8, caches: 8, cores: 16, threadsPerCore: 1}).probe(t).has(`memory_remote = "220ns" # measured`)
}

func TestWhatAHostLacksIsBorrowedWithoutAWarning(t *testing.T) {
	f := newFake(twoEpycs)
	f.allowed = []int{3, 195}
	got := f.probe(t)
	got.hasTopology(1, 1, 1, 1, 2)
	got.has(`transfer_l3 = "23ns" # borrowed: only one core`, `wake_latency = "4.41us" # borrowed: only one core`,
		`memory_remote = "215ns" # borrowed: only one NUMA node`, `atomic = "5ns" # measured`)
	got.warns()

	f = newFake(desktop)
	f.times["idle exit"] = 0
	got = f.probe(t)
	got.has(`idle_exit = "0s" # measured`, `idle_residency = "58.8us" # borrowed: a long rest makes no difference`)
	got.warns()
}

func TestABorrowedFarTimeIsNoQuickerThanANearOne(t *testing.T) {
	f := newFake(desktop)
	f.times["same cache"], f.times["own node"] = 400*ns, 500*ns
	f.probe(t).has(`transfer_socket = "400ns" # borrowed`, `transfer_remote = "400ns" # borrowed`, `memory_remote = "500ns" # borrowed`)
}

func TestAFewBadRoundsChangeNothing(t *testing.T) {
	f := newFake(desktop)
	f.disturb = func(_ string, t turn, took sim.Time) (sim.Time, error) {
		switch t.round {
		case 2:
			return 50 * took, nil
		case 5, 6:
			return 0, errBusy
		}
		return took, nil
	}
	if got, calm := f.probe(t), newFake(desktop).probe(t); got.TOML != calm.TOML {
		t.Errorf("got:\n%s\nwant:\n%s", got.TOML, calm.TOML)
	}
}

func TestWhatIsNoisyOrBusyIsBorrowedWithAWarning(t *testing.T) {
	f := newFake(desktop)
	f.fileFault = errors.New("the disk is full")
	f.disturb = func(what string, t turn, took sim.Time) (sim.Time, error) {
		switch {
		case what == "same cache":
			return took * sim.Time(1+t.round%3), nil
		case what == "wake-up" && t.round > 3:
			return 0, errBusy
		}
		return took, nil
	}
	got := f.probe(t)
	got.has(`transfer_l3 = "23ns" # borrowed: too noisy, from 31ns to 93ns`, `atomic = "5ns" # measured`, "# Warning: read_call")
	got.warns("transfer_l3 borrowed: too noisy", "wake_call, wake_latency, idle_exit, idle_residency borrowed: the CPUs were too busy", "read_call borrowed: the disk is full")
}

func TestSteadyFiguresThatCannotBeTrueAreBorrowed(t *testing.T) {
	for _, c := range []struct {
		what    string
		takes   sim.Time
		warning string
	}{
		{"cache", 95 * ns, "l3_latency borrowed: 95ns is nearly memory's latency"},
		{"far node", 102 * ns, "memory_remote borrowed: 102ns is about the local latency"},
		{"same cache", 8 * ns, "transfer_l3 borrowed: 8ns is less than a read of the cache"},
		{"pause", 11 * us, "pause borrowed: 11us is outside the key's range"},
	} {
		f := newFake(shape{sockets: 2, nodes: 2, caches: 2, cores: 8, threadsPerCore: 1})
		f.write("proc/cpuinfo", "flags: hypervisor")
		f.times[c.what] = c.takes
		f.probe(t).warns("this is a virtual machine", c.warning)
	}
}

func TestOnlyOthersWorkOnTheUsableCPUsMakesAHostBusy(t *testing.T) {
	for others, warnings := range map[int][]string{0: nil, 300: {"others took 30%"}} {
		f := newFake(desktop)
		f.allowed = []int{0, 1}
		f.disturb = func(_ string, _ turn, took sim.Time) (sim.Time, error) {
			f.write("proc/stat", fmt.Sprintf("cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 400 0 100 0 0 0 0 0 0 0\ncpu1 %d 0 0 %d 0 0 0 %[1]d 0 0\ncpu2 500 0 0 0 0 0 0 0 0 0", others/2, 500-others))
			f.write("proc/self/stat", "42 (buf sim) R 1 42 42 0 -1 0 9 0 0 0 400 100 0 0 20 0")
			return took, nil
		}
		f.probe(t).warns(warnings...)
	}
}

func TestTheTableCanBeAppendedToAScenario(t *testing.T) {
	table := newFake(desktop).probe(t).TOML
	for _, scenario := range []string{"clients = [4]", "clients = [4]\n[[variant]]\nname = \"a\"\n[sweep]\n\"workload.scale\" = [1]\n"} {
		if s, err := parse(scenario + table); err != nil || s.Points[0].Clients != 4 || s.Points[0].Machine.TransferL3 != 31*ns {
			t.Errorf("after %q: %v", scenario, err)
		}
	}
}

func TestAnInterruptStopsAtOnceAndGivesNoTable(t *testing.T) {
	f := newFake(desktop)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	rounds := 0
	result, err := f.Run(ctx, DefaultDuration, func() { rounds++; interrupt() })
	if !errors.Is(err, context.Canceled) || result.TOML != "" || rounds != 1 || !f.isClosed {
		t.Errorf("%v after %d rounds, closed: %t\n%s", err, rounds, f.isClosed, result.TOML)
	}
}
