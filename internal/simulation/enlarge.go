package simulation

import (
	"slices"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/postgres/access"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/buffer"
)

// Turning a large pool over takes millions of transactions. With uniform keys, a pool and tables that are sixteen times smaller
// go through the same states in a sixteenth of them. So a warm-up runs that scale model, and enlarges each of its buffers into
// sixteen neighbours. That keeps the hot pages where the first reads put them, which makes a victim's cost swing along the hand's pass.

var (
	modelPool   = basis.Estimated(settings.Pages(1<<16), "the fewest buffers in the scale model from which a large pool's steady state is made")
	fewestTimes = basis.Estimated(int64(3), "how many times larger than its scale model a pool must be for that to save time")
	modelPasses = basis.Estimated(14, "the further passes of the model's hand, after which one pass's victims cost within 2% of the next one's")
)

// enlargement returns how many times larger a point's pool is than its scale model, or 0 if it must be turned over itself.
// The buffers' pages and usage counts must be all that the warm-up changes, and any page must do as well as another of its level.
func enlargement(p settings.Point) int64 {
	w, traits, times := &p.Workload, p.Postgres.Traits(), int64(p.Postgres.SharedBuffers/modelPool)
	if !p.Run.Shortcuts || times < fewestTimes || !traits.SweepsUsageCounts || !traits.Stateless || p.Postgres.SweepPartitions(p.Machine.NUMANodes) > 1 ||
		!hasNoSkew(w) || w.DirtiesPages() || w.Has(settings.Scan) ||
		slices.ContainsFunc(w.Tables, hasParts) {
		return 0
	}
	for _, s := range w.Transactions[0].Statements {
		const fewestRanges = 16 // or the model would read its table from end to end, again and again
		tooShort := func(table string) bool { return w.Table(table).RowCount(w.Scale) < s.Range*times*fewestRanges }
		if s.Distinct > 0 || s.Follows != "" || slices.ContainsFunc(s.Select, tooShort) {
			return 0
		}
	}
	return times
}

// hasParts reports whether a table is divided in a way that would not shrink with its rows.
func hasParts(t settings.Table) bool {
	return t.Partitions > 0 || t.GroupRows > 0 || slices.ContainsFunc(t.Index, func(x settings.Index) bool { return x.Stripes > 0 })
}

// shrunk returns a point whose pool and tables are so many times smaller.
func shrunk(p settings.Point, times int64) settings.Point {
	setup := *p.Setup
	setup.Postgres.SharedBuffers /= settings.Pages(times)
	setup.Workload.Tables = slices.Clone(setup.Workload.Tables)
	for i := range setup.Workload.Tables {
		t := &setup.Workload.Tables[i]
		t.Rows, t.RowsPerScale = settings.DivideUp(t.RowCount(setup.Workload.Scale), times), 0
	}
	return settings.Point{Setup: &setup, Clients: p.Clients}
}

// enlargeModelPool fills an empty pool with its steady state, as the hand starts a pass. It reports whether it could.
func (w *World) enlargeModelPool() bool {
	times := enlargement(w.Point)
	if times == 0 {
		return false
	}
	model := newWorld(w.ctx, shrunk(w.Point, times), w.Machine.Seed.Derive("model pool", 0), Observer{})
	defer model.Machine.Close()
	if !model.fillPool() {
		return false
	}
	model.turnPoolOver()
	for range modelPasses {
		if !model.finishPass() {
			return false
		}
	}

	// The roots and small tables come first, and share their descriptors' lines as they would after a real start.
	const firstAccesses, shuffledTogether = 1000, 256
	w.runAccesses(firstAccesses)
	copies, random := access.NewCopies(model.Server.Catalog, w.Server.Catalog), w.Machine.Seed.Derive("enlargement", 0).Stream()
	for neighbours := range slices.Chunk(model.Server.Buffers.Pool.Headers(), shuffledTogether) {
		w.checkInterrupt()
		var pages []buffer.Header
		for _, h := range neighbours {
			if h.Tag == buffer.NoTag { // a user's policy may pass an empty buffer over
				continue
			}
			for _, tag := range copies.Of(h.Tag) {
				// Copies that lay side by side would all be victims at once.
				i := random.Below(int64(len(pages)) + 1)
				pages = append(pages, buffer.Header{})
				pages[len(pages)-1], pages[i] = pages[i], buffer.Header{Tag: tag, Usage: h.Usage}
			}
		}
		w.load(pages)
	}
	return true
}

// finishPass runs until the hand has just begun a pass. It fails if misses are too rare for that, or transactions too long.
func (w *World) finishPass() bool {
	strategy, size := w.Server.Buffers.Strategy, int64(w.Server.Buffers.Pool.Size())
	end := (strategy.Ticks()/size + 1) * size
	return w.runUntimedWhile(w.warmUpBudget(), func() bool { return strategy.Ticks() < end }) && strategy.Ticks() < end+size/16
}

// load reads pages for as long as there are empty buffers, and gives them their usage counts.
func (w *World) load(pages []buffer.Header) {
	buffers, backend := w.Server.Buffers, w.Server.Sessions[0].Backend.Backend
	for batch := range slices.Chunk(pages, 64) {
		var tags []buffer.Tag
		for _, page := range batch {
			tags = append(tags, page.Tag)
		}
		buffers.Table.Prefetch(tags)
		for _, page := range batch {
			if buffers.Strategy.Allocations == int64(buffers.Pool.Size()) {
				return
			}
			id := buffers.ReadBuffer(backend, page.Tag)
			buffers.ReleaseBuffer(backend, id)
			buffers.Pool.Headers()[id].Usage = page.Usage
		}
	}
}
