// Package bgwriter is the background writer of each era, and the proposed reclaimer.
package bgwriter

import (
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// writer is the background writer. It never moves the clock hand or changes a usage count.
type writer struct {
	buffers *bufmgr.Manager
	config  *settings.Postgres
	backend *bufmgr.Backend
	// A partitioned sweep has a writer for each hand, all in one process.
	partition   int
	first, size int64
	maxPages    int

	cursor int64 // counted like the hand's ticks, so it never wraps
	dirty  []buffer.ID
	estimator
}

// Start returns the processes that clean or reclaim buffers in a design.
func Start(s *shmem.Shmem, buffers *bufmgr.Manager) (bgwriter, reclaimer *shmem.Process) {
	config := s.Config
	if config.BgWriterScan != settings.NoScan {
		writers := make([]writer, buffers.Strategy.Partitions())
		bgwriter = s.NewProcess(shmem.Background{Name: "BgWriter", Round: func(*cpu.Task) sim.Time {
			for i := range writers {
				writers[i].round()
			}
			return config.BgWriterDelay
		}}, config.BgWriterDelay)
		backend := bufmgr.NewBackend(bgwriter.Task)
		backend.Writes = s.Counter("bgwriter_writes")
		for i := range writers {
			w := &writers[i]
			*w = writer{buffers: buffers, config: config, backend: backend, partition: i}
			w.first, w.size = buffers.Strategy.Range(i)
			w.density, w.maxPages = initialDensity, (config.BgWriterMaxPages+len(writers)-1)/len(writers)
		}
	}
	if config.Freelist == settings.ReclaimerFreelist {
		reclaimer = s.NewProcess(shmem.Background{Name: "BgReclaimer", Round: func(t *cpu.Task) sim.Time {
			if buffers.Strategy.Reclaim(t) || t.Untimed {
				return sim.Second // or until a backend sets its latch
			}
			return 0
		}}, 0)
		buffers.Strategy.WakeReclaimer = func(t *cpu.Task) {
			if !t.Untimed {
				reclaimer.SetLatch(t)
			}
		}
	}
	return bgwriter, reclaimer
}

func (w *writer) round() {
	switch w.config.BgWriterScan {
	case settings.WholePoolScan:
		w.cleanFromList()
	case settings.PercentScan:
		w.cleanShares()
	default:
		w.bgBufferSync()
	}
}

func (w *writer) bufferAt(position int64) buffer.ID { return buffer.ID(w.first + position%w.size) }

// cleanFromList is 8.0's round: list every dirty buffer, and write the first bgwriter_percent of them.
func (w *writer) cleanFromList() {
	if w.maxPages == 0 {
		return
	}
	w.dirty = w.buffers.ListDirtyBuffers(w.backend, w.bufferAt(w.cursor), w.dirty[:0])
	for _, id := range w.dirty[:min((len(w.dirty)+99)/100, w.maxPages)] {
		w.buffers.SyncOneBuffer(w.backend, id, bufmgr.AnyDirty)
		w.cursor = int64(id) + 1
	}
}

// cleanShares is the round of 8.1 and 8.2, at their default shares of the pool:
// a third of a percent from its own cursor, and one percent from the hand.
func (w *writer) cleanShares() {
	w.cursor = w.clean(w.cursor, (w.size+299)/300, bufmgr.AnyDirty)
	hand, _ := w.buffers.Strategy.SyncStart(w.backend.Task, w.partition)
	w.clean(hand, (w.size+99)/100, bufmgr.ReusableOnly)
}

func (w *writer) clean(from, buffers int64, wanted bufmgr.Wanted) (next int64) {
	writes := 0
	for next = from; next < from+buffers && writes < w.maxPages; next++ {
		if written, _ := w.buffers.SyncOneBuffer(w.backend, w.bufferAt(next), wanted); written {
			writes++
		}
	}
	return next
}
