package kernel

import (
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

const (
	ns = sim.Nanosecond
	us = sim.Microsecond
	ms = sim.Millisecond
)

func TestALongerRestTakesLongerToWakeFrom(t *testing.T) {
	m := &settings.Machine{}
	m.WakeLatency, m.IdleExit, m.IdleResidency, m.GuestWake = 2*us, 40*us, 100*us, 5*us
	for _, c := range []struct {
		name         string
		core, socket sim.Time
		virtual      bool
		want         sim.Time
	}{
		{"a core whose other thread is busy", 0, 0, false, 2 * us},
		{"a rest of the residency", 100 * us, 0, false, 22 * us},
		{"a long rest", sim.Second, 0, false, 42 * us},
		{"a long rest of the whole socket", sim.Second, sim.Second, false, 82 * us},
		{"a guest", 0, 0, true, 7 * us},
	} {
		if m.Virtual = c.virtual; WakeDelay(m, c.core, c.socket) != c.want {
			t.Errorf("%s: got %v, want %v", c.name, WakeDelay(m, c.core, c.socket), c.want)
		}
	}
}

func TestASleepEndsWhenItsErasTimerSays(t *testing.T) {
	old, recent := &settings.Machine{}, &settings.Machine{}
	old.Tick, old.SleepsEndAtTick = 10*ms, true
	if got := SleepEnd(old, 12*ms, ms); got != 20*ms {
		t.Errorf("with ticks it ends at %v", got)
	}
	if got := SleepEnd(old, 12*ms, 20*ms); got != 30*ms {
		t.Errorf("two ticks end at %v", got)
	}
	if got := SleepEnd(recent, 12*ms, ms); got != 13*ms {
		t.Errorf("with high-resolution timers it ends at %v", got)
	}
}

func TestCopyingAPageIsSlowerOnTwoSockets(t *testing.T) {
	m := &settings.Machine{Sockets: 1, NUMANodes: 1}
	m.LineSize, m.MemoryLocal, m.MemoryRemote, m.CopyOverlap = 64, 100*ns, 200*ns, 10
	one := PageCopy(m)
	if m.Sockets, m.NUMANodes = 2, 2; one != 2560*ns || PageCopy(m) != 3840*ns {
		t.Errorf("it takes %v on one socket and %v on two", one, PageCopy(m))
	}
}

func TestARefillComesFromMemoryOnceTheCrowdOverflowsTheCache(t *testing.T) {
	m := &settings.Machine{}
	m.LineSize, m.L3Size, m.L3Latency, m.MemoryLocal = 64, 8*settings.MB, 15*ns, 90*ns
	m.L2Size = settings.MB
	const lost = 300 * 64
	if few, many := Refill(m, lost, 64*settings.KB), Refill(m, lost, 8*settings.GB); few != 750*ns || many != 8250*ns {
		t.Errorf("it takes %v among few and %v among many", few, many)
	}
}
