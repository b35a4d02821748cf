package cache

import (
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// A task that spins by reading a line costs nothing until the line changes.
// Then every such poller fetches it again. They are handled together, so that
// a hand-off takes the same few steps however many wait.

// StartPolling notes that t reads an item over and over.
func (a *Array) StartPolling(t *cpu.Task, index int) {
	l := a.line(index)
	l.pollers++
	l.pollSpread = max(l.pollSpread, between(l.owner, t.Place))
}

// StopPolling undoes StartPolling.
func (a *Array) StopPolling(index int) {
	l := a.line(index)
	if l.pollers--; l.pollers == 0 {
		l.pollSpread = sameCore
	}
}

// Polled returns the time that a poller of an item has spent fetching it, and
// how often the line has changed. Only differences between two calls mean anything.
func (a *Array) Polled(index int) (fetching sim.Time, changes uint32) {
	l := a.line(index)
	return l.refetching - max(l.refetchedAt-a.memory.Machine.Now(), 0), l.version
}

// SeenAt returns when a poller sees the change that writer has just made to an item.
func (a *Array) SeenAt(writer, poller *cpu.Task, index int) sim.Time {
	m := a.memory
	if a.Free {
		return m.Machine.Now()
	}
	return max(m.Machine.Now(), a.line(index).freeAt) + m.handoff[between(writer.Place, poller.Place)]
}

// Nearest returns which of some pollers is the first to see a change by writer.
func (a *Array) Nearest(writer *cpu.Task, pollers []*cpu.Task) int {
	m := a.memory
	start := int(m.random.Below(int64(len(pollers))))
	best := start
	for n := 1; n < min(m.spec.NearWindow, len(pollers)); n++ {
		i := (start + n) % len(pollers)
		if between(writer.Place, pollers[i].Place) < between(writer.Place, pollers[best].Place) {
			best = i
		}
	}
	return best
}

// refetch gives the pollers their new copies after a write.
func (m *Memory) refetch(l *line) {
	now := m.Machine.Now()
	if l.keptUntil > now {
		return // the writer still had the line, so one round of copies serves both writes
	}
	l.keptUntil = max(l.freeAt, now)
	l.freeAt = l.keptUntil + m.copies(l.pollers)
	done := l.freeAt + m.handoff[l.pollSpread]
	l.refetching += max(done-max(now, l.refetchedAt), 0)
	l.refetchedAt = max(done, l.refetchedAt)
}
