package bgwriter_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bgwriter"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/buffered"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

var pages = buffered.Pages

// server has a background writer, whose rounds a test runs one by one.
type server struct {
	*buffered.Server
	writer *shmem.Process
	rounds int
	misses int64
}

// dirtyServer returns a server in which buffer n holds block n of relation 0, dirty and used once.
func dirtyServer(t *testing.T, buffers int, changes ...string) *server {
	s := &server{Server: buffered.New(t, buffers, changes...)}
	s.writer = s.NewProcess(bgwriter.New(s.Shmem, s.Buffers))
	s.Do(s.Change(pages(0, 0, int64(buffers))...))
	s.writer.AfterRound = func() { s.rounds++ }
	s.writer.Start()
	return s
}

// miss reads n new pages. The first takes the hand once round the pool, which leaves every usage count at 0.
func (s *server) miss(n int64) {
	s.Do(s.Read(pages(1, s.misses, s.misses+n)...))
	s.misses += n
}

// forgetAllocations hides from the writer all that backends have allocated so far.
func (s *server) forgetAllocations() {
	s.Do(func(b *bufmgr.Backend) { s.Buffers.Strategy.SyncStart(b.Task, 0) })
}

// round returns the pages that the next round writes.
func (s *server) round() []buffer.Tag {
	before := s.rounds
	s.Writes = nil
	s.RunUntil(func() bool { return s.rounds > before })
	return buffered.Take(&s.Writes)
}

func TestARoundStopsAtMaxPagesAndTheNextGoesOnFromThere(t *testing.T) {
	for _, most := range []int64{0, 1, 30} {
		s := dirtyServer(t, 200, fmt.Sprint("bgwriter_lru_maxpages=", most))
		s.miss(10)
		s.Want("the first round", s.round(), pages(0, 10, 10+most))
		s.Want("the second round", s.round(), pages(0, 10+most, 10+2*most))
		if counted := s.TakeCounts()["bgwriter_writes"]; counted != 2*most {
			t.Errorf("%d writes were counted, want %d", counted, 2*most)
		}
	}
}

func TestOnlyPagesThatTheClockWouldTakeAreCleanedAndTheClockIsLeftAlone(t *testing.T) {
	s := dirtyServer(t, 32)
	s.miss(1)
	s.Do(s.Read(buffer.TagOf(0, 10)), func(b *bufmgr.Backend) {
		s.Buffers.Pool.Pin(b.Task, 20, buffer.Internal) // pinned, with a usage count of 0
	})
	ticks, before := s.Buffers.Strategy.Ticks(), slices.Clone(s.Buffers.Pool.Headers())
	s.Want("writes", s.round(), pages(0, 1, 10), pages(0, 11, 20), pages(0, 21, 32))
	s.Want("dirty pages", s.Holding(buffer.Dirty), pages(0, 10, 11), pages(0, 20, 21))
	for id, h := range s.Buffers.Pool.Headers() {
		if was := before[id]; h.Tag != was.Tag || h.Usage != was.Usage || h.Pins != was.Pins {
			t.Errorf("buffer %d went from %+v to %+v", id, was, h)
		}
	}
	if moved := s.Buffers.Strategy.Ticks() - ticks; moved != 0 {
		t.Errorf("the hand moved by %d", moved)
	}
}

func TestARoundPreparesRecentAllocationsTimesTheMultiplier(t *testing.T) {
	for multiplier, want := range map[string]int64{"0.5": 5, "2": 20, "4": 40} {
		s := dirtyServer(t, 200, "bgwriter_lru_multiplier="+multiplier)
		s.forgetAllocations()
		s.miss(10)
		s.Want("writes with a multiplier of "+multiplier, s.round(), pages(0, 10, 10+want))
	}
}

// The counts are BgBufferSync's, worked out on paper. Its density starts at 10,
// so it takes few of the buffers that it has already cleaned to be reusable.
func TestTheEstimateOfAllocationsFallsSlowlyAndRisesAtOnce(t *testing.T) {
	s := dirtyServer(t, 200)
	s.forgetAllocations()
	s.miss(10)
	s.round()
	s.Want("twice 9.4 allocations, less 2 that are ready", s.round(), pages(0, 30, 46))
	s.Want("twice 8.8 allocations, less 4 that are ready", s.round(), pages(0, 46, 59))
	s.miss(30)
	s.Want("twice 30 allocations, less 2 that are ready", s.round(), pages(0, 59, 117))
}

func TestAWriterThatTheHandHasOvertakenStartsAgainFromTheHand(t *testing.T) {
	s := dirtyServer(t, 200, "bgwriter_lru_maxpages=5")
	s.miss(1)
	s.round()
	s.miss(49)
	s.Do(s.Change(pages(1, 0, 50)...))
	s.Do(func(*bufmgr.Backend) {
		for id := range 50 {
			s.Buffers.Pool.Headers()[id].Usage = 0 // so that a writer that had stayed behind would write these
		}
	})
	s.Want("writes", s.round(), pages(0, 50, 55))
}

func TestAnIdlePoolIsCleanedAtAPaceOfOnceInTwoMinutes(t *testing.T) {
	for delay, each := range map[sim.Time]int64{sim.Second: 2, 3 * sim.Second: 6} {
		s := dirtyServer(t, 240, fmt.Sprint("bgwriter_delay=", delay))
		s.miss(1)
		s.forgetAllocations()
		for i := range int64(3) {
			s.Want(fmt.Sprint("a round every ", delay), s.round(), pages(0, 1+i*each, 1+(i+1)*each))
		}
		simtest.Near(t, "the time of three rounds", s.Now(), 3*delay, 0.01)
	}
}

// bgwriter_all_percent is 0.333 and bgwriter_lru_percent is 1: 2 and 6 of these 600 buffers.
func TestRelease81CleansAShareOfAllPagesAndAShareAheadOfTheHand(t *testing.T) {
	s := dirtyServer(t, 600, "release=8.1")
	first, second := s.round(), s.round()
	if len(first) != 2 || len(second) != 2 || second[0] != first[1]+1 {
		t.Errorf("with every page recently used, two rounds wrote blocks %v and %v, want two pairs in a row", first, second)
	}
	s.miss(100) // these take the buffers that the first scan comes to next
	s.Want("a round that stops at bgwriter_lru_maxpages", s.round(), pages(0, 100, 105))
	s.Want("a round that stops at its share", s.round(), pages(0, 105, 106))
}

func TestRelease80WritesOnePercentOfTheDirtyPagesRoundedUp(t *testing.T) {
	for most, want := range map[int][]int{100: {3, 2}, 1: {1, 1}, 0: {0, 0}} {
		s := dirtyServer(t, 201, "release=8.0", fmt.Sprint("bgwriter_lru_maxpages=", most))
		if got := []int{len(s.round()), len(s.round())}; !slices.Equal(got, want) {
			t.Errorf("of 201 dirty pages, at most %d a round, two rounds wrote %v, want %v", most, got, want)
		}
	}
}

func TestRelease74HasNoBackgroundWriter(t *testing.T) {
	s := buffered.New(t, 16, "release=7.4")
	if bgwriter.New(s.Shmem, s.Buffers) != nil || bgwriter.NewReclaimer(s.Shmem, s.Buffers) != nil {
		t.Error("a process was started")
	}
}
