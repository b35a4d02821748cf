package storage

import (
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

type fixture struct {
	*Storage
	state   sim.State
	untimed *cpu.Task
}

// newFixture returns storage whose page cache holds so many pages.
func newFixture(t *testing.T, cachePages settings.Pages, changes ...string) *fixture {
	point := bundled.Point(t, 1, changes...)
	point.Postgres.PrivateMemory, point.Postgres.HugePages = 0, settings.HugePagesOn
	point.Machine.RAM += cachePages.Bytes() - point.PageCache(1)
	f := &fixture{}
	f.Storage = New(simtest.NewMachine(t, &point.Machine), &f.state, point)
	f.untimed = f.machine.NewTask("warm-up")
	return f
}

// misses reads a range of blocks untimed, and returns how many reads went to the disk.
func (f *fixture) misses(relation int, from, to, step int64) int64 {
	before := f.DiskReads
	for block := from; block != to; block += step {
		f.Read(f.untimed, Page(relation, block))
	}
	return f.DiskReads - before
}

// rate runs some tasks that each repeat a call, and returns their calls a second.
func (f *fixture) rate(t *testing.T, tasks int, length sim.Time, call func(*cpu.Task, *sim.Random)) float64 {
	calls := 0
	random := sim.Seed(1).Stream()
	for range tasks {
		simtest.Start(f.machine, 0, func(task *cpu.Task) {
			for ; ; calls++ {
				call(task, &random)
				task.Sync()
			}
		})
	}
	simtest.Run(t, f.machine, length)
	return float64(calls) / length.Seconds()
}
