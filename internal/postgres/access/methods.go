package access

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/internal/postgres/slru"
	"github.com/bufsim/bufsim/internal/postgres/wal"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// Methods are the access methods of one server.
type Methods struct {
	Catalog *Catalog
	Buffers *bufmgr.Manager
	Config  *settings.Postgres
	Procs   *procarray.ProcArray
	Locks   *lockmgr.Manager
	Files   *storage.Storage
	// MaxConnections is max_connections with auto worked out.
	MaxConnections int

	// The rest is only for a server whose pages change.
	Log  *wal.Log
	CLOG *slru.CLOG
	// RedoXid was the next xid when the latest checkpoint began.
	RedoXid  procarray.Xid
	firstXid procarray.Xid
	sweep    sweep
	locking
	extending

	// checksRemovals is set by CheckRemovals.
	checksRemovals bool

	images, updates, hotUpdates, pagesVacuumed, vacuums *int64
}

// Backend is what a backend keeps for the access methods.
type Backend struct {
	*bufmgr.Backend
	Xid procarray.Xid
	// Deadlocked says that the transaction has lost a deadlock, and must abort.
	Deadlocked bool

	locker
	scanner
	loader
	tables     []privateTable // by number
	oldEntries []oldEntry     // of the row that it is looking for
	doomed     []bufmgr.Extent
}

// EndStatement is ExecutorEnd: it gives up the pins that a scan or a COPY has kept.
func (a *Methods) EndStatement(b *Backend) {
	a.endSeqScan(b)
	a.endCopy(b)
}

// privateTable is what one backend knows of a table.
type privateTable struct {
	insertTarget
	lastLeaves []buffer.Tag // by index
	copyPages  int64        // the heap pages of its own copy
	visibility heapCursor   // the page of the map that a scan keeps between its turns
}

func (b *Backend) private(t *Table) *privateTable {
	for len(b.tables) <= t.number {
		b.tables = append(b.tables, privateTable{visibility: heapCursor{id: buffer.None}})
	}
	return &b.tables[t.number]
}

// The work on a page, and the cache lines that it reads there.
var (
	binarySearchWork  = basis.Estimated(120*sim.Nanosecond, "searching a B-tree page")
	binarySearchLines = basis.Estimated(8, "the cache lines that a search of a B-tree page reads")
	tupleWork         = basis.Estimated(50*sim.Nanosecond, "finding and testing one tuple on a heap page")
	tupleLines        = basis.Estimated(3, "the cache lines that finding one tuple reads")
	chainLinkWork     = basis.Sourced(12*sim.Nanosecond, "testing one more version in a row's HOT chain", "a look-up among 5,000 and 10,000 versions on PostgreSQL 15")
	scanTupleWork     = basis.Estimated(30*sim.Nanosecond, "testing a tuple's visibility in a scan, and then the condition")
	scanLines         = basis.Estimated(16, "the cache lines of a page that a scan waits for; the others are prefetched")
	addTupleWork      = basis.Estimated(150*sim.Nanosecond, "PageAddItem, and setting headers")
	pruneTupleWork    = basis.Estimated(20*sim.Nanosecond, "pruning, for each tuple")
	recheckWork       = basis.Estimated(5*sim.Microsecond, "starting an executor for EvalPlanQual")
)

// The sizes of WAL records in bytes, as pg_waldump shows them for pgbench on PostgreSQL 15.
const (
	insertRecord      = 27 // and the tuple
	updateRecord      = 37 // and the tuple
	samePageRecord    = 72
	lockRecord        = 54 // a delete's is the same
	pruneRecord       = 56 // and 2 for each tuple
	indexInsertRecord = 64
)

// logChange marks a page, which b has locked exclusively, dirty and logs the change.
func (a *Methods) logChange(b *Backend, id buffer.ID, bytes int) {
	a.Buffers.MarkBufferDirty(b.Backend, id)
	a.Buffers.SetLSN(b.Backend, id, a.Log.Insert(b.Task, bytes))
}

// imageOf notes a change to a page. If that is its first since the checkpoint
// began, it returns the bytes of its image, which leaves out the free space.
func (a *Methods) imageOf(p *page, used int) int {
	first := p.changedAt < a.redoXid() && a.Config.FullPageWrites
	if p.changedAt = a.Procs.StaleNextXid(); !first {
		return 0
	}
	*a.images++
	return used
}

func (a *Methods) heapImage(t *Table, p *page) int { return a.imageOf(p, int(p.tuples)*t.tupleSize) }

// Prewarm is pg_prewarm: it reads each of a relation's blocks.
func (a *Methods) Prewarm(b *Backend, r *Relation) {
	for block := range r.Pages {
		a.Buffers.ReleaseBuffer(b.Backend, a.Buffers.ReadBuffer(b.Backend, r.Tag(block)))
	}
}
