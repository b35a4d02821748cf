package storage

import (
	"math/bits"
	"testing"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

func TestDataThatFitsNeedsNoStateUntilItGrows(t *testing.T) {
	f := newFixture(t, 1000)
	f.Create(0, 900)
	f.Fill(settings.Steady, nil, nil)
	if misses := f.misses(0, 899, -1, -1); misses != 0 || f.cache.tracking {
		t.Errorf("%d reads missed; tracking is %v", misses, f.cache.tracking)
	}
	for block := range int64(300) {
		f.Extend(f.untimed, Page(1, block))
	}
	if misses := f.misses(1, 299, -1, -1); misses > 100 {
		t.Errorf("%d of the newest pages missed", misses)
	}
	if f.cache.resident != 1000 {
		t.Errorf("%d pages are cached", f.cache.resident)
	}
}

func TestAColdCacheMissesEachPageOnce(t *testing.T) {
	f := newFixture(t, 1000)
	f.Create(3, 900)
	f.Fill(settings.Cold, nil, nil)
	if first, second := f.misses(3, 899, -1, -1), f.misses(3, 899, -1, -1); first != 900 || second != 0 {
		t.Errorf("two passes missed %d and %d times", first, second)
	}
}

func TestPrewarmingKeepsWhatWasReadLast(t *testing.T) {
	f := newFixture(t, 1000)
	f.Create(0, 800)
	f.Create(1, 700)
	f.Fill(settings.Prewarmed, nil, nil)
	if last, first := f.misses(1, 699, -1, -1)+f.misses(0, 799, 499, -1), f.misses(0, 499, 0, -1); last != 0 || first != 499 {
		t.Errorf("the last pages missed %d times, and the first %d", last, first)
	}
}

func TestHotPagesOutlastAStreamOfColdOnes(t *testing.T) {
	f := newFixture(t, 1000)
	f.Create(0, 100)
	f.Create(1, 50_000)
	f.Fill(settings.Cold, nil, nil)
	hot := int64(0)
	for block := int64(50_000); block > 0; block -= 500 { // long enough for the generations to be renumbered
		hot += f.misses(0, 99, -1, -1)
		f.misses(1, block-1, block-501, -1)
	}
	if hot != 100 {
		t.Errorf("100 hot pages missed %d times", hot)
	}
}

func TestASnapshotFitsACacheOfAnotherSize(t *testing.T) {
	warm, small := newFixture(t, 10_000), newFixture(t, 1000)
	warm.scatter(warm.untimed, 500)
	snapshot := warm.state.Save()
	warm.Sync(warm.untimed)
	small.state.Restore(snapshot)
	if small.dirty != 500 || small.files.blocks() != 49_901 {
		t.Fatalf("restored %d dirty pages of %d", small.dirty, small.files.blocks())
	}
	none := func(func(uint64) bool) {}
	small.Fill(settings.Steady, none, none)
	small.checkCounts(t)
	simtest.Near(t, "dirty pages", small.dirty, 200, 0.01)
}

func (f *fixture) checkCounts(t *testing.T) {
	t.Helper()
	var members [lastGeneration + 1]int64
	var resident, dirty int64
	for _, file := range f.files {
		for _, generation := range file.generations {
			if generation != absent {
				members[generation]++
				resident++
			}
		}
		for _, word := range file.dirty {
			dirty += int64(bits.OnesCount64(word))
		}
	}
	members[absent] = f.cache.members[absent]
	if members != f.cache.members || resident != f.cache.resident || resident > f.cache.capacity || dirty != f.dirty {
		t.Fatalf("%d pages are cached and %d dirty, counted as %d and %d", resident, dirty, f.cache.resident, f.dirty)
	}
}

func TestRandomCallsKeepTheCountsAndAllEnd(t *testing.T) {
	for seed, start := range []settings.Start{settings.Steady, settings.Cold, settings.Prewarmed, settings.Steady} {
		f := newFixture(t, 200, "machine.disk=raid-8")
		f.Create(XactRelation, 20)
		f.Fill(start, nil, nil)
		random, ended := sim.Seed(seed).Stream(), 0
		for range 6 {
			simtest.Start(f.machine, 0, func(task *cpu.Task) {
				for range 3000 {
					relation, block := int(random.Below(3)), random.Below(400)
					switch choice := random.Below(200); {
					case choice == 0:
						f.Sync(task)
					case choice < 3:
						f.Forget(task, relation, block, 1<<32)
					case choice < 100:
						f.Write(task, Page(relation, block))
					default:
						f.Read(task, Page(relation, block))
					}
				}
				task.Sync()
				f.checkCounts(t)
				ended++
			})
		}
		if simtest.Run(t, f.machine, sim.Hour); ended != 6 || f.dirty != 0 {
			t.Errorf("seed %d: %d of 6 tasks ended, and %d pages are dirty", seed, ended, f.dirty)
		}
	}
}
