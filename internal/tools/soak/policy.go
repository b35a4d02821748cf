package soak

import (
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// smallPool is a buffer manager with one untimed backend and no files.
type smallPool struct {
	*shmem.Shmem
	buffers *bufmgr.Manager
	backend *bufmgr.Backend
}

const smallPoolSize = 64

type noFiles struct{}

func (noFiles) Read(*cpu.Task, uint64)        {}
func (noFiles) Write(*cpu.Task, uint64)       {}
func (noFiles) WriteVictim(*cpu.Task, uint64) {}

func newSmallPool(p settings.Point) *smallPool {
	config := p.Postgres
	config.SharedBuffers, config.ClockSweepBatch = smallPoolSize, 1 // a backend's claimed ticks are in no snapshot
	machine := cpu.NewMachine(&p.Machine, 1)
	machine.Checker = new(syncheck.Checker)
	s := shmem.New(machine, &config, 1)
	return &smallPool{s, bufmgr.New(s, noFiles{}, []uint32{1}), bufmgr.NewBackend(machine.NewTask("a lone backend"))}
}

// choices returns the buffers in which a sequence of skewed pages is found.
func (s *smallPool) choices(seed sim.Seed) []buffer.ID {
	random, ids := seed.Stream(), make([]buffer.ID, 2000)
	for i := range ids {
		s.backend.Transaction = uint32(int(seed)*len(ids) + i)
		ids[i] = s.buffers.ReadBuffer(s.backend, buffer.Tag(random.Below(1+random.Below(4*smallPoolSize))))
		s.buffers.ReleaseBuffer(s.backend, ids[i])
	}
	return ids
}

// CheckPolicy tries a point's policy on a small pool of its own, for the faults that a run would not show, but only be wrong by.
func CheckPolicy(p settings.Point) error {
	p.Setup = new(*p.Setup)
	p.Postgres.ClockSweepPartitions = 1 // their balance starts afresh in each repeat
	err := sim.Catch(func() {
		original, twin, restored := newSmallPool(p), newSmallPool(p), newSmallPool(p)
		if !slices.Equal(original.choices(1), twin.choices(1)) {
			sim.Fail("it does not repeat its choices; draw random numbers from Env.Random, range over no map, and change no package variable")
		}
		snapshot := original.State.Save()
		want := original.choices(2)
		for range 2 { // the first use must leave the snapshot as it was
			if restored.State.Restore(snapshot); !slices.Equal(restored.choices(2), want) {
				sim.Fail("it forgets something when a warm-up is restored; register all that it learns with PerBuffer, sim.Keep or sim.KeepWith")
			}
		}
		for page := range buffer.Tag(smallPoolSize) {
			if sim.Catch(func() { original.buffers.ReadBuffer(original.backend, 5*smallPoolSize+page) }) != nil {
				sim.Fail("it finds no victim while %d of %d buffers are unpinned", smallPoolSize-page, smallPoolSize)
			}
		}
	})
	if err != nil {
		return fmt.Errorf("policy %s: %w", p.Postgres.Policy, err)
	}
	return nil
}
