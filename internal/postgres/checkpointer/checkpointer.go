// Package checkpointer is checkpointer.c and BufferSync. It is a process of its
// own in every release, although until 9.2 the background writer did this work.
package checkpointer

import (
	"cmp"
	"slices"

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
	*shmem.Process
	// Held makes it put its writes off, so that it soon rests.
	Held bool
	// Syncing says that it waits for the kernel to write its files, and holds no lock or pin.
	Syncing bool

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

// nap is the sleep of a checkpoint that is on schedule, as in checkpointer.c. It also looks this often whether one is due.
const nap = 100 * sim.Millisecond

// Start returns the checkpointer of a server that has just had a checkpoint.
func Start(s *shmem.Shmem, methods *access.Methods) *Checkpointer {
	c := &Checkpointer{shmem: s, config: &s.Config.Checkpoints, methods: methods}
	c.Process = s.NewProcess(shmem.Background{Name: "Checkpointer", Round: c.round}, nap)
	c.backend = bufmgr.NewBackend(c.Task)
	c.backend.Writes, c.backend.Checkpoints = s.Counter("checkpointer_writes"), true
	return c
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

func (c *Checkpointer) round(t *cpu.Task) sim.Time {
	a := c.methods
	if !c.active && c.elapsed() >= 1 {
		a.Log.BeginCheckpoint(t)
		c.active, c.startedAt, c.startLSN, a.RedoXid = true, c.shmem.Now(), a.Log.Redo(), a.Procs.NextXid()
		a.CLOG.Checkpoint(t)
		c.marked = a.Buffers.MarkForCheckpoint(c.backend, c.marked)
		c.total = len(c.marked)
		t.Sync()
		c.sort(c.marked)
	}
	for c.active && len(c.marked) > 0 {
		if t.Sync(); c.Held || c.isOnSchedule() {
			return nap
		}
		a.Buffers.SyncOneBuffer(c.backend, c.marked[0], bufmgr.CheckpointsOnly)
		c.marked = c.marked[1:]
	}
	if c.active {
		if c.shmem.Config.Fsync {
			t.Sync()
			c.Syncing = true
			a.Files.Sync(t)
			t.Sync()
			c.Syncing = false
		}
		a.Log.EndCheckpoint(t)
		c.active = false
	}
	return nap
}

// sort puts buffers in the order in which they are written.
func (c *Checkpointer) sort(ids []buffer.ID) {
	if headers := c.methods.Buffers.Pool.Headers(); c.config.CheckpointSorts {
		slices.SortFunc(ids, func(a, b buffer.ID) int {
			return cmp.Or(cmp.Compare(headers[a].Tag, headers[b].Tag), cmp.Compare(a, b))
		})
	}
}
