package postgres

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/sim"
)

// bufferWork is what a backend has asked of the buffer manager.
type bufferWork struct{ accesses, mappingLocks, contentLocks int64 }

func bufferWorkOf(s *Server, transaction func()) bufferWork {
	acquisitions := func(lock string) (n int64) {
		for _, class := range s.Classes() {
			if class.Name == "LWLock:"+lock {
				n += class.Shared + class.Exclusive
			}
		}
		return n
	}
	mapping, content := acquisitions("BufferMapping"), acquisitions("BufferContent")
	clear(s.Buffers.Traffic)
	transaction()
	work := bufferWork{0, acquisitions("BufferMapping") - mapping, acquisitions("BufferContent") - content}
	for _, traffic := range s.Buffers.Traffic {
		work.accesses += traffic.Hits + traffic.Reads
	}
	return work
}

func pinsInPool(s *Server) (pins int) {
	for _, h := range s.Buffers.Pool.Headers() {
		pins += int(h.Pins)
	}
	return pins
}

// A probe visits the root, a leaf and a heap page. In 8.1 it also reads the metapage, and locks the leaf twice.
func TestAKeptRootIsLockedButNotLookedUp(t *testing.T) {
	const probes = 10
	for _, c := range []struct {
		release      string
		keeps        bool
		first, later bufferWork
		pinsBetween  int
	}{
		{"8.1", false, bufferWork{40, 40, 50}, bufferWork{40, 40, 50}, 0},
		{"8.1", true, bufferWork{21, 21, 40}, bufferWork{20, 20, 40}, 1},
		{"18", false, bufferWork{30, 30, 30}, bufferWork{30, 30, 30}, 0},
		{"18", true, bufferWork{21, 21, 30}, bufferWork{20, 20, 30}, 1},
		{"19", false, bufferWork{30, 30, 30}, bufferWork{30, 30, 30}, 0},
		{"19", true, bufferWork{21, 21, 30}, bufferWork{20, 20, 30}, 1},
	} {
		t.Run(fmt.Sprint(c.release, " ", c.keeps), func(t *testing.T) {
			s, session, table := coldServer(t, "rows=100000", "select",
				"postgres.release="+c.release, fmt.Sprint("postgres.btree_root_stays_pinned=", c.keeps))
			transaction := func() {
				session.StartTransaction()
				for probe := range int64(probes) {
					s.Methods.Find(session.Backend, access.Lookup{Index: table.Indexes[0], First: access.Key{Ordinal: 5000 * probe}, Rows: 1})
				}
				session.EndTransaction()
				session.Sync()
			}
			transaction() // loads the pages
			session.ReleaseKeptPins()

			var work []bufferWork
			var pins []int
			session.Untimed = false // only timed acquisitions are counted
			session.PlaceAnywhere()
			session.Start(0, func() {
				for range 2 { // a backend that has rested must find the root again
					work = append(work, bufferWorkOf(s, transaction), bufferWorkOf(s, transaction))
					pins = append(pins, pinsInPool(s))
					session.ReleaseKeptPins()
					session.Sync()
					pins = append(pins, pinsInPool(s))
				}
			})
			simtest.Run(t, s.Machine, sim.Second)

			if want := []bufferWork{c.first, c.later, c.first, c.later}; !slices.Equal(work, want) {
				t.Errorf("the transactions did %+v, want %+v", work, want)
			}
			if want := []int{c.pinsBetween, 0, c.pinsBetween, 0}; !slices.Equal(pins, want) {
				t.Errorf("pins between transactions and at rest, twice over: %v, want %v", pins, want)
			}
		})
	}
}
