package policies_test

import (
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

const (
	poolSize = 64
	backends = 16
)

// server is a small buffer manager on two sockets.
type server struct {
	*shmem.Shmem
	*bufmgr.Manager
	t *testing.T
	// alone is an untimed backend.
	alone *bufmgr.Backend
}

type files struct{}

func (files) Read(t *cpu.Task, _ uint64)        { t.Compute(2 * sim.Microsecond) }
func (files) Write(t *cpu.Task, _ uint64)       { t.Compute(3 * sim.Microsecond) }
func (files) WriteVictim(t *cpu.Task, _ uint64) { t.Compute(3 * sim.Microsecond) }

// newServer takes changes to the default settings, written as for --set.
func newServer(t *testing.T, changes ...string) *server {
	t.Helper()
	return newServerOn(t, simtest.NewMachine(t, simtest.Spec(2, backends/2, 1)), changes)
}

// newUncheckedServer is newServer without the check of the Sync rule, which must make no difference.
func newUncheckedServer(t *testing.T, changes ...string) *server {
	t.Helper()
	machine := simtest.NewMachine(t, simtest.Spec(2, backends/2, 1))
	machine.Checker = nil
	return newServerOn(t, machine, changes)
}

func newServerOn(t *testing.T, machine *cpu.Machine, changes []string) *server {
	t.Helper()
	config := bundled.Point(t, 1, changes...).Postgres
	config.SharedBuffers = poolSize
	s := &server{Shmem: shmem.New(machine, &config, backends), t: t}
	s.Manager = bufmgr.New(s.Shmem, files{}, []uint32{16385})
	s.alone = bufmgr.NewBackend(s.Machine.NewTask("alone"))
	return s
}

// run runs a program on each of some backends until all have ended, and returns when the last did.
func (s *server) run(count int, program func(b *bufmgr.Backend, random *sim.Random)) (end sim.Time) {
	s.t.Helper()
	running := count
	for i := range count {
		simtest.Start(s.Machine, 0, func(task *cpu.Task) {
			random := sim.Seed(i).Stream()
			program(bufmgr.NewBackend(task), &random)
			task.Settle()
			running, end = running-1, s.Machine.Now()
		})
	}
	if simtest.Run(s.t, s.Machine, s.Machine.Now()+10*sim.Second); running > 0 {
		s.t.Fatalf("%d backends never finished", running)
	}
	return end
}

// read pins a page, and checks that the buffer holds it.
func (s *server) read(b *bufmgr.Backend, page int64, ring *bufmgr.Ring) buffer.ID {
	b.Transaction++
	id := s.ReadBufferWithRing(b, buffer.Tag(page), ring)
	if h := s.Pool.Header(b.Task, id); h.Tag != buffer.Tag(page) || h.Pins == 0 {
		sim.Fail("page %d was asked for, and buffer %d has page %d and %d pins", page, id, h.Tag, h.Pins)
	}
	return id
}

func (s *server) touch(b *bufmgr.Backend, page int64) buffer.ID {
	id := s.read(b, page, nil)
	s.ReleaseBuffer(b, id)
	return id
}

func skewed(random *sim.Random) int64 { return random.Below(1 + random.Below(4*poolSize)) }

// mixedWork reads skewed pages two at a time, changes some, and scans through a ring.
func (s *server) mixedWork(b *bufmgr.Backend, random *sim.Random) {
	var ring bufmgr.Ring
	ring.Reset(bufmgr.BulkRead, 2)
	for i := range int64(60) {
		// All backends scan the same pages, so that they race to load them.
		s.ReleaseBuffer(b, s.read(b, 1000+i, &ring))
		held := s.read(b, skewed(random), nil)
		s.touch(b, skewed(random))
		if i%5 == 0 {
			s.LockBuffer(b, held, lock.Exclusive)
			s.MarkBufferDirty(b, held)
			s.UnlockBuffer(b, held)
		}
		s.ReleaseBuffer(b, held)
	}
}

// checkWholePoolUsable pins a new page in every buffer, and then asks for one more.
func (s *server) checkWholePoolUsable() {
	s.t.Helper()
	for id, h := range s.Pool.Headers() {
		if h.Pins != 0 {
			s.t.Fatalf("buffer %d is left with %d pins", id, h.Pins)
		}
	}
	pinned := int64(0)
	err := sim.Catch(func() {
		for ; pinned <= poolSize; pinned++ {
			s.read(s.alone, 5000+pinned, nil)
		}
	})
	if pinned != poolSize || err == nil {
		s.t.Errorf("%d pages could be pinned in %d buffers: %v", pinned, poolSize, err)
	}
}

func (s *server) acquisitions(name string) int64 {
	for _, class := range s.Classes() {
		if class.Name == name {
			return class.Exclusive + class.Shared
		}
	}
	s.t.Fatalf("there is no lock %s", name)
	return 0
}
