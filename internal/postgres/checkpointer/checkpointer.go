// Package checkpointer is checkpointer.c and BufferSync. It is a process of its
// own in every release, although until 9.2 the background writer did this work.
package checkpointer

import (
	"cmp"
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

// Checkpointer writes every dirty page once in each cycle.
type Checkpointer struct {
	process *shmem.Process
	shmem   *shmem.Shmem
	config  *settings.Checkpoints
	methods *access.Methods
	backend *bufmgr.Backend

	startedAt sim.Time // of the latest checkpoint
	startLSN  int64
	active    bool
	marked    []buffer.ID // those still to be written, in order
	total     int
}

// The checkpointer also looks after each nap whether a checkpoint is due.
var nap = basis.Sourced(100*sim.Millisecond, "the sleep of a checkpoint that is on schedule", "checkpointer.c")

// New returns the checkpointer of a server that has just had a checkpoint.
func New(s *shmem.Shmem, methods *access.Methods) *Checkpointer {
	return &Checkpointer{shmem: s, config: &s.Config.Checkpoints, methods: methods}
}

// It is a shmem.Background. JumpTo, and no number of rounds, brings it to its steady state.

func (c *Checkpointer) Name() string      { return "Checkpointer" }
func (c *Checkpointer) Period() sim.Time  { return nap }
func (c *Checkpointer) WarmUpRounds() int { return 0 }

func (c *Checkpointer) Start(p *shmem.Process) {
	c.process, c.backend = p, bufmgr.NewBackend(p.Task)
	c.backend.Writes, c.backend.Checkpoints = c.shmem.Counter("checkpointer_writes"), true
}

// elapsed returns how much of a cycle has passed since the latest checkpoint began, by time or by WAL.
func (c *Checkpointer) elapsed() float64 {
	byTime := float64(c.shmem.Now()-c.startedAt) / float64(c.config.CheckpointTimeout)
	byWAL := float64(c.methods.Log.InsertPosition()-c.startLSN) / float64(c.config.CheckpointDistance())
	return max(byTime, byWAL)
}

// isOnSchedule is IsCheckpointOnSchedule.
func (c *Checkpointer) isOnSchedule() bool {
	progress := 1 - float64(len(c.marked))/float64(c.total)
	return float64(progress*c.config.CompletionTarget) > c.elapsed()
}

// Round starts a checkpoint if one is due, and writes until it is on schedule.
func (c *Checkpointer) Round(t *cpu.Task) (unfinished bool) {
	a := c.methods
	if !c.active && c.elapsed() >= 1 {
		redo := a.Log.BeginCheckpoint(t)
		c.active, c.startedAt, c.startLSN, a.RedoXid = true, c.shmem.Now(), redo, a.Procs.StaleNextXid()
		a.CLOG.Checkpoint(t)
		c.marked = a.Buffers.MarkForCheckpoint(c.backend, c.marked)
		c.total = len(c.marked)
		t.Sync()
		c.sort(c.marked)
	}
	for c.active && len(c.marked) > 0 {
		if t.Sync(); c.process.Held || c.isOnSchedule() {
			return false
		}
		a.Buffers.SyncOneBuffer(c.backend, c.marked[0], bufmgr.CheckpointsOnly)
		c.marked = c.marked[1:]
	}
	if c.active {
		if c.shmem.Config.Fsync {
			t.Sync()
			c.process.HoldsNothing = true
			a.Files.Sync(t)
			t.Sync()
			c.process.HoldsNothing = false
		}
		a.Log.EndCheckpoint(t)
		c.active = false
	}
	return false
}

// sort puts buffers in the order in which they are written.
func (c *Checkpointer) sort(ids []buffer.ID) {
	if headers := c.methods.Buffers.Pool.Headers(); c.config.CheckpointSorts {
		slices.SortFunc(ids, func(a, b buffer.ID) int {
			return cmp.Or(cmp.Compare(headers[a].Tag, headers[b].Tag), cmp.Compare(a, b))
		})
	}
}
