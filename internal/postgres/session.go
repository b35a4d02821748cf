package postgres

import (
	"strconv"

	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
)

// Session is a client's backend. Its methods do the shared work of each stage
// of a transaction; the caller queues the private work between them.
type Session struct {
	*bufmgr.Backend
	server    *Server
	hasXid    bool
	snapshots int // in this transaction
}

func (s *Server) newSession() *Session {
	t := s.Machine.NewTask("backend " + strconv.Itoa(len(s.Sessions)+1))
	t.Counted = true
	session := &Session{Backend: bufmgr.NewBackend(t), server: s}
	session.Writes = s.Counter("backend_writes")
	return session
}

// StartTransaction begins a transaction.
func (s *Session) StartTransaction() {
	s.server.transactions++
	s.Transaction, s.snapshots = s.server.transactions, 0
	if s.server.Config.LazyXids {
		s.server.locks.LockVirtualXid(s.Task)
	} else {
		s.assignXid()
	}
	s.server.procs.AcceptInvalidationMessages(s.Task)
}

func (s *Session) assignXid() {
	s.hasXid = true
	s.server.procs.GetNewTransactionID(s.Task)
	s.server.locks.LockXid(s.Task)
}

// CommitTransaction ends a transaction.
func (s *Session) CommitTransaction() {
	if s.hasXid {
		s.hasXid = false
		s.server.procs.EndTransaction(s.Task)
	}
	s.server.locks.ReleaseAll(s.Task)
}

// PushSnapshot takes a snapshot, to plan or to execute a statement.
func (s *Session) PushSnapshot() {
	s.snapshots++
	s.server.procs.GetSnapshotData(s.Task, s.snapshots == 1)
}

// PopSnapshot ends the use of the snapshot.
func (s *Session) PopSnapshot() { s.server.procs.ReleaseSnapshot(s.Task) }

// Open locks a relation until the transaction ends.
func (s *Session) Open(r *access.Relation, mode lockmgr.Mode) {
	if s.server.locks.LockRelation(s.Task, r.Number, mode) {
		s.server.procs.AcceptInvalidationMessages(s.Task)
	}
}

// Select reads a row through its table's first index.
func (s *Session) Select(table *access.Table, row int64) {
	s.server.methods.Fetch(s.Backend, table, row)
}
