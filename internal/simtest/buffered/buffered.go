// Package buffered gives tests a buffer manager on its own, over files that note each read and write.
package buffered

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// IOTime is how long each read or write takes: long enough for another backend to run into it.
const IOTime = 50 * sim.Microsecond

// Server is shared memory and a buffer manager for relations 0, 1 and 2.
type Server struct {
	*shmem.Shmem
	Point   settings.Point
	Buffers *bufmgr.Manager
	// Reads and Writes are in the order in which they began.
	Reads, Writes []IO

	t *testing.T
}

// IO is one read or write.
type IO struct {
	Page buffer.Tag
	At   sim.Time
}

// New returns a server with so many empty buffers. Each change is written as for --set, without "postgres.".
func New(t *testing.T, buffers int, changes ...string) *Server {
	t.Helper()
	set := []string{fmt.Sprint("postgres.shared_buffers=", buffers)}
	for _, change := range changes {
		set = append(set, "postgres."+change)
	}
	s := &Server{Point: bundled.Point(t, 1, set...), t: t}
	spec := simtest.Spec(1, 8, 1)
	spec.Disk = s.Point.Machine.Disk // for a test that adds real WAL
	s.Shmem = shmem.New(simtest.NewMachine(t, spec), &s.Point.Postgres, 1)
	s.Buffers = bufmgr.New(s.Shmem, files{s}, []uint32{16385, 16390, 16395})
	s.Buffers.CheckProtocol()
	return s
}

type files struct{ s *Server }

func (f files) Read(t *cpu.Task, page uint64)        { note(t, &f.s.Reads, page) }
func (f files) Write(t *cpu.Task, page uint64)       { note(t, &f.s.Writes, page) }
func (f files) WriteVictim(t *cpu.Task, page uint64) { f.Write(t, page) }

func note(t *cpu.Task, list *[]IO, page uint64) {
	t.Sync()
	*list = append(*list, IO{buffer.Tag(page), t.Machine.Now()})
	t.Sleep(IOTime, t.Machine.Activity("IO:DataFile"))
}

// Do starts a backend for each program, all at once, and returns when all have ended.
func (s *Server) Do(programs ...func(b *bufmgr.Backend)) {
	s.t.Helper()
	running := len(programs)
	for _, program := range programs {
		simtest.Start(s.Machine, 0, func(task *cpu.Task) {
			program(bufmgr.NewBackend(task))
			task.Settle()
			if running--; running == 0 {
				s.Machine.Stop() // or an idle machine's clock would jump ahead
			}
		})
	}
	s.RunUntil(func() bool { return running == 0 })
}

// RunUntil runs step by step until done. It fails the test on a fault, or after a simulated minute.
func (s *Server) RunUntil(done func() bool) {
	s.t.Helper()
	end := s.Machine.Now() + sim.Minute
	err := sim.Catch(func() {
		for !done() {
			if s.Machine.Run(end, 1) && !done() {
				sim.Fail("still waiting after a minute")
			}
		}
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

// Read returns a program that pins and unpins each page in turn.
func (s *Server) Read(pages ...buffer.Tag) func(*bufmgr.Backend) {
	return func(b *bufmgr.Backend) {
		for _, page := range pages {
			s.Buffers.ReleaseBuffer(b, s.Buffers.ReadBuffer(b, page))
		}
	}
}

// Change returns a program that dirties each page in turn.
func (s *Server) Change(pages ...buffer.Tag) func(*bufmgr.Backend) {
	return func(b *bufmgr.Backend) {
		for _, page := range pages {
			id := s.Buffers.ReadBuffer(b, page)
			s.Buffers.LockBuffer(b, id, lock.Exclusive)
			s.Buffers.MarkBufferDirty(b, id)
			s.Buffers.UnlockReleaseBuffer(b, id)
		}
	}
}

// Holding returns, in order, the pages in the pool that have all of some flags.
func (s *Server) Holding(flags buffer.Flags) (pages []buffer.Tag) {
	for _, h := range s.Buffers.Pool.Headers() {
		if h.Tag != buffer.NoTag && h.Flags&flags == flags {
			pages = append(pages, h.Tag)
		}
	}
	slices.Sort(pages)
	return pages
}

// Pages returns a relation's blocks from first up to, but not including, end.
func Pages(relation int, first, end int64) (pages []buffer.Tag) {
	for block := first; block < end; block++ {
		pages = append(pages, buffer.TagOf(relation, block))
	}
	return pages
}

// Take empties a list of reads or writes, and returns its pages.
func Take(list *[]IO) (pages []buffer.Tag) {
	for _, io := range *list {
		pages = append(pages, io.Page)
	}
	*list = nil
	return pages
}

// Want checks that got is exactly the pages of the wanted lists, in their order.
func (s *Server) Want(what string, got []buffer.Tag, want ...[]buffer.Tag) {
	s.t.Helper()
	if all := slices.Concat(want...); !slices.Equal(got, all) {
		s.t.Errorf("%s (as relation/block):\n got %v\nwant %v", what, names(got), names(all))
	}
}

func names(pages []buffer.Tag) (list []string) {
	for _, page := range pages {
		list = append(list, fmt.Sprintf("%d/%d", page.Relation(), page.Block()))
	}
	return list
}
