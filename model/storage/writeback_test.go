package storage

import (
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// scatter writes pages that are too far apart to merge.
func (f *fixture) scatter(task *cpu.Task, pages int64) {
	for i := range pages {
		f.Write(task, Page(0, i*100))
	}
}

func TestWritersAreThrottledToTheDisk(t *testing.T) {
	f := newFixture(t, 1000, "machine.disk=hdd")
	f.Fill(settings.Steady, nil, nil)
	const length, writers = 60 * sim.Second, 4
	rate := f.rate(t, writers, length, func(task *cpu.Task, random *sim.Random) {
		if f.Write(task, Page(0, random.Below(10_000_000))); f.dirty > f.dirtyLimit+writers {
			t.Fatalf("%d pages are dirty, and the limit is %d", f.dirty, f.dirtyLimit)
		}
	})
	const sortedWrites = 2 / 0.013
	simtest.Near(t, "writes a second", rate, sortedWrites+float64(f.dirtyLimit)/length.Seconds(), 0.03)
	if waited := f.machine.TakeTimes()["IO:DataFileWrite"]; waited < (writers * length).Times(0.99) {
		t.Errorf("the writers waited only %v", waited)
	}
}

func TestAFewWritesDoNotWaitAndReachTheDiskLater(t *testing.T) {
	f := newFixture(t, 100_000, "machine.disk=hdd")
	simtest.Start(f.machine, 0, func(task *cpu.Task) {
		f.scatter(task, 1000)
		f.scatter(task, 1000)
	})
	simtest.Run(t, f.machine, sim.Second)
	if waited := f.machine.TakeTimes()["IO:DataFileWrite"]; waited > 0 || f.diskWrites > 100 {
		t.Errorf("after a second the writer had waited %v and %d pages were written", waited, f.diskWrites)
	}
	simtest.Run(t, f.machine, 5*sim.Minute)
	if f.diskWrites != 1000 {
		t.Errorf("1000 pages, each changed twice, took %d writes", f.diskWrites)
	}
}

// By Little's law, the dirty pages are their rate times their stay.
func TestUntimedWriteBackKeepsTheSamePagesDirty(t *testing.T) {
	const perSecond, seconds = 100, 120
	write := func(f *fixture, task *cpu.Task, i int) { f.Write(task, Page(0, int64(i)*2)) }
	timed, untimed := newFixture(t, 100_000), newFixture(t, 100_000)
	simtest.Start(timed.machine, 0, func(task *cpu.Task) {
		for i := 0; ; i++ {
			write(timed, task, i)
			task.Sleep(sim.Second/perSecond, cpu.Computing)
		}
	})
	simtest.Run(t, timed.machine, seconds*sim.Second)
	for i := range perSecond * seconds {
		write(untimed, untimed.untimed, i)
		untimed.Elapse(sim.Second / perSecond)
	}
	simtest.Near(t, "dirty pages when timed", timed.dirty, perSecond*15, 0.02)
	simtest.Near(t, "dirty pages when untimed", untimed.dirty, perSecond*15, 0.02)
}

func TestADroppedRelationIsNeverWritten(t *testing.T) {
	f := newFixture(t, 100_000)
	f.scatter(f.untimed, 50)
	f.Forget(f.untimed, 0, 1000, 1<<32)
	f.Sync(f.untimed)
	if f.diskWrites != 10 {
		t.Errorf("%d pages were written, but 10 lie before the cut", f.diskWrites)
	}
}

func TestForgettingSomeBlocksLeavesLaterOnesDirty(t *testing.T) {
	f := newFixture(t, 100_000)
	f.scatter(f.untimed, 50)
	f.Forget(f.untimed, 0, 0, 1000)
	f.Sync(f.untimed)
	if f.diskWrites != 40 {
		t.Errorf("%d pages were written, but 40 lie after the gap", f.diskWrites)
	}
}

// A page cannot be evicted twice within one stay in the pool, so those that a scale model folds together must not meet that soon either.
func TestAScaleModelKeepsTheVictimsOfOneStayApart(t *testing.T) {
	const blocks, scale, inStay = 100_000, 100, 20_000
	dirtied := func(write func(f *fixture, page uint64)) int64 {
		f, random := newFixture(t, 100*blocks), sim.Seed(1).Stream()
		f.Create(0, blocks)
		f.Scale(scale)
		f.VictimsInStay = inStay
		for range 190 {
			write(f, Page(0, random.Below(blocks)))
		}
		return f.dirty
	}
	if victims := dirtied(func(f *fixture, page uint64) { f.WriteVictim(f.untimed, page) }); victims != 190 {
		t.Errorf("190 victims dirtied %d pages", victims)
	}
	// 190 draws from 1,000 folded pages meet about 17 times.
	simtest.Near(t, "the pages that other writes dirtied", float64(dirtied(func(f *fixture, page uint64) { f.Write(f.untimed, page) })), 173, 0.05)
}
