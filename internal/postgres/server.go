// Package postgres puts a server together from its parts, and runs statements on it.
//
// # Left out of the server
//
//   - There is no recovery, replication, archiving, parallel query or ANALYZE, and no isolation above READ COMMITTED.
//   - Catalogs, TOAST and temporary files take no buffers. Connecting, and filling the catalog and plan caches, cost nothing.
//   - Private pin counts, a backend's own fast-path lock and hash chains cost a mean time, and are not followed line by line.
//   - The WAL has no page headers, compression or commit_delay. An inserter that writes a full buffer does not wait for earlier
//     insertions.
package postgres

import (
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/postgres/aio"
	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/postgres/checkpointer"
	"github.com/bufsim/bufsim/internal/postgres/lockmgr"
	"github.com/bufsim/bufsim/internal/postgres/procarray"
	"github.com/bufsim/bufsim/internal/postgres/shmem"
	"github.com/bufsim/bufsim/internal/postgres/vacuum"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/storage"
	"github.com/bufsim/bufsim/sim"
)

// Server is one PostgreSQL instance with its database.
type Server struct {
	*shmem.Shmem
	Catalog  *access.Catalog
	Storage  *storage.Storage
	Buffers  *bufmgr.Manager
	Methods  *access.Methods
	Sessions []*Session
	// Processes are the auxiliary processes.
	Processes []*shmem.Process
	// Pacemaker is the process whose rounds throughput depends on, if any.
	Pacemaker *shmem.Process
	// Checkpointer is nil if no page changes.
	Checkpointer *checkpointer.Checkpointer

	procs        *procarray.ProcArray
	locks        *lockmgr.Manager
	aio          *aio.System // nil if nothing reads in streams
	transactions uint32
}

// NewServer returns a server that has just started, with a session for each
// client, the dedicated ones last. The machine must have no tasks yet.
func NewServer(machine *cpu.Machine, point settings.Point) *Server {
	s := &Server{Shmem: shmem.New(machine, &point.Postgres, point.Backends()+point.AutovacuumWorkers()), Catalog: access.NewCatalog(point.Setup)}
	if point.UsesHugePages() {
		s.Memory.PageSize = settings.HugePageSize
	}
	for i := range point.Backends() {
		s.Sessions = append(s.Sessions, s.newSession())
		s.Sessions[i].Counted = i < point.Clients // the results' shares of time leave dedicated clients out
	}
	workerTasks := vacuum.NewWorkerTasks(machine, point.AutovacuumWorkers())
	s.Storage = storage.New(machine, &s.State, settings.Point{Setup: point.Setup, Clients: point.Connections()})
	for _, r := range s.Catalog.Relations {
		s.Storage.Create(r.Number, r.Pages)
	}
	s.Buffers = bufmgr.New(s.Shmem, s.Storage, s.Catalog.OIDs())
	for _, r := range s.Catalog.Relations {
		s.Buffers.Forks[r.Number] = r.Fork
	}
	s.Buffers.ShareAmong(point.Processes())
	if point.ReadsInStreams() {
		s.aio = aio.New(s.Shmem, s.Storage, point)
		s.Buffers.UseStreams(s.aio)
	}
	s.placeOnNodes(point.Run.Start)
	s.procs = procarray.New(s.Shmem, point.Workload.IdleConnections)
	s.locks = lockmgr.New(s.Shmem, s.Catalog.LockableOIDs())
	s.Methods = &access.Methods{
		Catalog: s.Catalog, Buffers: s.Buffers, Config: s.Config, Procs: s.procs, Locks: s.locks, Files: s.Storage,
		MaxConnections: point.ConnectionSlots(),
	}
	sim.Keep(&s.State, &s.transactions)

	if point.Workload.DirtiesPages() {
		s.enableWrites(point.Setup)
	}
	s.addProcesses()
	s.Processes = append(s.Processes, vacuum.NewAutovacuum(s.Shmem, s.Methods, workerTasks)...)
	return s
}

// Prewarm reads every relation into the pool, untimed.
func (s *Server) Prewarm() {
	for _, r := range s.Catalog.Relations {
		s.transactions++
		s.Sessions[0].Transaction = s.transactions
		s.Methods.Prewarm(s.Sessions[0].Backend, r)
	}
}
