package simulation

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/sim"
)

// warmState is a server's state after warming up. It is a pure function of
// the settings in its key, so points may share it.
type warmState struct {
	key   string
	point settings.Point
	size  settings.Bytes

	mutex sync.Mutex
	// snapshots lie at evenly spaced phases of the clock's pass, since the cost of a victim swings along it.
	snapshots []sim.Snapshot
	// requests is a sample of the pages asked for, from which the OS cache's state is built. It is nil until that needs it.
	requests []uint64
}

// keptWarm bounds the memory of the warm states that no point is using.
const keptWarm = 600 * settings.MB

func phases(p settings.Point) int { return min(p.Run.Repeats, 6) }

// warmPoint returns p without what cannot matter to an untimed run of one client, so that designs which
// differ only in their locks share a warm state. Each such key says so in its warm tag; here are those that depend on others.
func warmPoint(p settings.Point) settings.Point {
	setup := p.WithStandIns()
	setup.Run.Repeats, setup.Run.Shortcuts = phases(p), enlargement(p) > 0
	c := &setup.Postgres
	if p.Postgres.BufferMapping == settings.GlobalLock {
		c.BulkReadRing = settings.NoRing // that design has none, and the one that stands in for it would
	}
	if p.ReadsInStreams() {
		c.IOWait = p.Postgres.IOWait // the one that stands in for it has no streams
	} else if !p.Workload.Has(settings.Scan) && !p.Workload.Copies() {
		c.IO = settings.IO{ScanReads: settings.PageByPage}
	}
	if p.ReadsInStreams() || p.Workload.Copies() || c.BulkReadRing == settings.ReadAheadRing && p.Workload.Has(settings.Scan) {
		c.MaxConnections = p.ConnectionSlots() // they bound the pins of a stream or an extension, and that ring
	}
	if c.Freelist != settings.NoFreelist {
		c.Freelist = settings.UnusedFreelist // nothing feeds it during the warm-up
	}
	nodes := p.Machine.NUMANodes
	c.NUMA = settings.NUMA{ClockSweepBatch: 1, ClockSweepPartitions: c.SweepPartitions(nodes), ClockSweepBalance: true}
	if p.Postgres.SweepIsUneven(nodes) {
		// What each partition holds then depends on how many clients sweep it, so they all take turns.
		c.NUMA = p.Postgres.NUMA
		return settings.Point{Setup: &setup, Clients: p.Clients}
	}
	if p.Workload.HasOwnGroups() { // the pool then holds the groups of all the clients, and no others
		return settings.Point{Setup: &setup, Clients: p.Clients}
	}
	return settings.Point{Setup: &setup, Clients: 1}
}

// warmStateFor takes what warmPoint returned.
func (s *Simulator) warmStateFor(ctx context.Context, p settings.Point) (*warmState, error) {
	key := fmt.Sprintf("%v %v %v %v", p.Postgres, p.Workload, p.Run, p.Clients)
	if m := &p.Machine; p.Postgres.SweepIsUneven(m.NUMANodes) {
		key += fmt.Sprint(m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3)
	}
	if p.Workload.DirtiesPages() {
		key += fmt.Sprint(p.Machine.RAM, p.Machine.Storage) // they decide where write-back has got to
	}

	s.mutex.Lock()
	state := &warmState{key: key, point: p, size: settings.Bytes(phases(p)) * stateSize(p)}
	if i := slices.IndexFunc(s.warm, func(w *warmState) bool { return w.key == key }); i >= 0 {
		state = s.warm[i]
		s.warm = slices.Delete(s.warm, i, i+1)
	}
	kept := settings.Bytes(0)
	for i, other := range slices.Backward(s.warm) {
		if kept += other.size + 8*sampledRequests; kept > keptWarm {
			s.warm = slices.Delete(s.warm, 0, i+1)
			break
		}
	}
	s.warm = append(s.warm, state)
	s.mutex.Unlock()

	state.mutex.Lock()
	defer state.mutex.Unlock()
	if state.snapshots != nil {
		return state, nil
	}
	w := newWorld(ctx, p, sim.Seed(p.Run.Seed).Derive("warm-up", 0), Observer{})
	return state, w.guard(func() { state.snapshots = w.warmUp() })
}

// restore gives a new world the warm state of one of its repeats.
func (state *warmState) restore(w *World, repeat int) {
	server := w.Server
	server.State.Restore(state.snapshots[repeat%len(state.snapshots)])
	pool := func(yield func(uint64) bool) {
		for _, h := range server.Buffers.Pool.Headers() {
			if h.Tag != buffer.NoTag && !yield(uint64(h.Tag)) {
				return
			}
		}
	}
	server.Storage.Fill(w.Point.Run.Start, pool, func(yield func(uint64) bool) { slices.Values(state.sample(w.ctx))(yield) })
}

// sample goes on from the last snapshot, as it would otherwise favour the pages that the later ones hold.
func (state *warmState) sample(ctx context.Context) []uint64 {
	state.mutex.Lock()
	defer state.mutex.Unlock()
	if state.requests != nil {
		return state.requests
	}
	w := newWorld(ctx, state.point, sim.Seed(state.point.Run.Seed).Derive("sample", 0), Observer{})
	defer w.Machine.Close()
	w.Server.State.Restore(state.snapshots[len(state.snapshots)-1])
	w.spreadSessions()
	size := min(4*int64(w.Point.Workload.DataPages()), sampledRequests)
	requests := make([]uint64, 0, size)
	w.Server.Buffers.Trace = func(tag buffer.Tag) {
		if len(requests) < sampledRequests {
			requests = append(requests, uint64(tag))
		}
	}
	w.runUntimedWhile(size, func() bool { return int64(len(requests)) < size })
	state.requests = requests
	return requests
}

const sampledRequests = 1 << 20
