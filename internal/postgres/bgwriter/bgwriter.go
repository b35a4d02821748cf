// Package bgwriter is the background writer of each era, and the proposed reclaimer.
package bgwriter

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// writer is the background writer's work behind one clock hand. It never moves the clock hand or changes a usage count.
type writer struct {
	buffers *bufmgr.Manager
	config  *settings.Postgres
	backend *bufmgr.Backend
	process *shmem.Process

	partition   int
	first, size int64
	maxPages    int

	cursor int64 // counted like the hand's ticks, so it never wraps
	dirty  []buffer.ID
	estimator
	scan scan
}

// bgWriter is the process.
type bgWriter struct {
	shmem   *shmem.Shmem
	buffers *bufmgr.Manager
	writers []writer
}

// New returns the background writer, or nil for a design without one.
func New(s *shmem.Shmem, buffers *bufmgr.Manager) shmem.Background {
	if s.Config.BgWriterScan == settings.NoScan {
		return nil
	}
	return &bgWriter{shmem: s, buffers: buffers}
}

// Name is the background writer's name as a process.
const Name = "BgWriter"

// SettlingRounds is what its estimates need at the real rate.
var SettlingRounds = basis.Estimated(3, "the rounds in which the background writer's estimates settle")

func (p *bgWriter) Name() string     { return Name }
func (p *bgWriter) Period() sim.Time { return p.shmem.Config.BgWriterDelay }

// WarmUpRounds is for the designs in which it feeds the backends, or locks them out.
func (p *bgWriter) WarmUpRounds() int {
	if c := p.shmem.Config; c.Freelist == settings.BgWriterFreelist || c.BgWriterScan == settings.WholePoolScan {
		return SettlingRounds
	}
	return 0
}

func (p *bgWriter) Start(process *shmem.Process) {
	config, hands := p.shmem.Config, p.buffers.Strategy.Partitions()
	backend := bufmgr.NewBackend(process.Task)
	backend.Writes = p.shmem.Counter("bgwriter_writes")
	for i := range hands {
		w := writer{buffers: p.buffers, config: config, backend: backend, process: process, partition: i}
		w.first, w.size = p.buffers.Strategy.Range(i)
		w.density, w.maxPages = initialDensity, settings.DivideUp(config.BgWriterMaxPages, hands)
		p.writers = append(p.writers, w)
	}
}

func (p *bgWriter) Round(*cpu.Task) (unfinished bool) {
	for i := range p.writers {
		p.writers[i].round()
	}
	return false
}

func (p *bgWriter) DoPiece() bool {
	for i := range p.writers {
		if p.writers[i].cleanNext() {
			return true
		}
	}
	return false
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
