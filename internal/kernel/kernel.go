// Package kernel says what the operating system charges for waking a CPU, for a
// timed sleep and for a read from the page cache, and what cold caches cost a task.
package kernel

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// IdleDepth returns how far down its ladder of idle states a core has gone, from 0 to 1.
// The governor goes by the length of earlier rests, so it guesses right more often the longer this one is.
func IdleDepth(m *settings.Machine, rest sim.Time) float64 {
	if m.IdleExit == 0 {
		return 0
	}
	return softStep(float64(rest) / float64(m.IdleResidency))
}

// softStep rises from 0 to 1, mostly while x goes from a half to two.
func softStep(x float64) float64 {
	cube := float64(float64(x*x) * x)
	return cube / (1 + cube)
}

// WakeDelay returns the time from a wake-up until an idle CPU starts the task.
// The rests are how long its whole core, and its whole socket, have been idle.
func WakeDelay(m *settings.Machine, coreRest, socketRest sim.Time) sim.Time {
	delay := m.WakeLatency + m.IdleExit.Times(IdleDepth(m, coreRest)+IdleDepth(m, socketRest))
	if m.Virtual {
		delay += m.GuestWake
	}
	return delay
}

// SleepEnd returns when a timed sleep that starts now is over.
func SleepEnd(m *settings.Machine, now, length sim.Time) sim.Time {
	if m.SleepsEndAtTick { // the length is rounded up to whole ticks, of which the present one is the first
		return (now/m.Tick + max((length+m.Tick-1)/m.Tick, 1)) * m.Tick
	}
	return now + length
}

// PageCopy returns the time to copy a page from the page cache to a buffer.
// Neither has been used lately, and each lies on any socket.
func PageCopy(m *settings.Machine) sim.Time {
	if !m.Has(settings.PageCopy) {
		return 0
	}
	sockets := sim.Time(min(m.Sockets, m.NUMANodes))
	latency := (m.MemoryLocal + (sockets-1)*m.MemoryRemote) / sockets
	return 2 * sim.Time(settings.PageSize/m.LineSize) * latency / sim.Time(m.CopyOverlap)
}
