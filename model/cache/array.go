package cache

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Array is items laid out in shared memory at a fixed stride. Items that lie
// on one cache line contend as if they were one: that is false sharing.
type Array struct {
	Name string
	// Free makes every access cost nothing, for a what-if experiment.
	//
	// Deprecated: It is for bufsim's own use, and will keep working.
	Free bool

	memory         *Memory
	whole          *Array
	lines          []line
	bulk           *Bulk
	offset, stride int
	stall          cpu.Activity
	touch          cpu.Action
}

// trackedLines bounds the lines of an array whose holders are known. A line
// that has dropped out has not been used lately, and costs a capacity miss.
// An array that cannot be tracked whole gets fewer, so that they stay in the host's cache.
const trackedLines, trackedOfMany = 2048, 512

const longAgo = -sim.Hour

// NewArray returns an array that starts on a line. Waiting for it counts as "Stall:" and its name.
func (m *Memory) NewArray(name string, items int, stride settings.Bytes) *Array {
	size := settings.Bytes(items) * stride
	slots := 1
	for slots < trackedLines && slots<<m.lineShift < int(size) {
		slots *= 2
	}
	if slots<<m.lineShift < int(size) {
		slots = trackedOfMany
	}
	whole := &Array{memory: m, lines: make([]line, slots), bulk: m.NewBulk(size)}
	for i := range whole.lines {
		whole.lines[i].number = noLine
	}
	a := whole.View(name, 0, stride)
	a.whole = a
	return a
}

// View returns another array over the same memory, which starts offset bytes into a.
func (a *Array) View(name string, offset, stride settings.Bytes) *Array {
	view := &Array{
		Name: name, memory: a.memory, whole: a.whole, lines: a.lines, bulk: a.bulk,
		offset: a.offset + int(offset), stride: int(stride),
		stall: a.memory.Machine.Activity("Stall:" + name),
	}
	view.touch = func(t *cpu.Task, index, op int) { view.Access(t, index, Op(op)) }
	a.memory.arrays = append(a.memory.arrays, view)
	return view
}

// Whole returns the array that a is a view of, or else a.
func (a *Array) Whole() *Array { return a.whole }

// Arrays returns every array, in the order in which they were made.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (m *Memory) Arrays() []*Array { return m.arrays }

// SetHome says which NUMA node holds each item. By default they are spread evenly.
func (a *Array) SetHome(home func(index int) int) { a.bulk.Home = home }

// LineOf returns the number of the line that an item starts on. Views of one array number them alike.
func (a *Array) LineOf(index int) int { return (a.offset + index*a.stride) >> a.memory.lineShift }

// Touch queues an access to an item. A program that Syncs next sees the
// moment at which it had the line.
func (a *Array) Touch(t *cpu.Task, index int, op Op) {
	if !t.Untimed {
		t.Do(a.touch, index, int(op))
	}
}

func (a *Array) line(index int) *line {
	number := int64(a.LineOf(index))
	l := &a.lines[int(number)&(len(a.lines)-1)]
	if l.number == number {
		return l
	}
	return l.find(number, a.memory.Machine.Now())
}

// find returns a line among those that share first's slot, displacing one that is not in use.
func (first *line) find(number int64, now sim.Time) *line {
	var spare *line
	for l := first; l != nil; l = l.collision {
		if l.number == number {
			return l
		}
		if spare == nil && l.pollers == 0 && !l.busy(now) {
			spare = l
		}
	}
	if spare == nil {
		spare = &line{collision: first.collision}
		first.collision = spare
	}
	spare.number, spare.cold, spare.spread, spare.holders, spare.freeAt = number, true, sameCore, coreSet{}, longAgo
	return spare
}

// Scan, called by an action, reads the first items of the array in order. Each
// line that has changed since t's core last read it must be fetched again, and
// serves one such reader at a time. To keep the scan one step, a line only
// keeps count of the reading that it has yet to serve.
func (a *Array) Scan(t *cpu.Task, items int) {
	if t.Untimed || t.Free > 0 || a.Free || items == 0 {
		return
	}
	m := a.memory
	now, delay := m.Machine.Now(), sim.Time(0)
	for number := int64(a.LineOf(0)); number <= int64(a.LineOf(items-1)); number++ {
		l := &a.lines[int(number)&(len(a.lines)-1)]
		if l.number != number {
			l = l.find(number, now)
		}
		if l.holders.has(t.Place.Core) {
			continue
		}
		if l.cold {
			delay += a.bulk.Latency(t, 0)
		} else {
			l.scannedUntil = max(l.scannedUntil, now) + m.reread[max(l.scanSpread, between(l.owner, t.Place))]
			delay += l.scannedUntil - now
			l.scanSpread = max(l.scanSpread, between(l.owner, t.Place))
		}
		l.share(t.Place)
	}
	t.Stall(delay, a.stall)
	a.tellWatch(t, AllItems, delay)
}

// AllItems is the index that Memory.Watch gets for a scan.
//
// Deprecated: It is for bufsim's own use, and will keep working.
const AllItems = -1

func (a *Array) tellWatch(t *cpu.Task, index int, delay sim.Time) {
	if watch := a.memory.Watch; watch != nil {
		watch(t, a, index, delay)
	}
}
