package simulation

import (
	"maps"
	"slices"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/workload"
	"github.com/bufsim/bufsim/model/buffer"
)

// tally adds up the repeats of a point.
type tally struct {
	repeats        [][]batch
	timed, untimed int64 // transactions
	steps          int64
	times          map[string]float64
	counts         map[string]int64
	fromFreelist   int64
	checkpoints    checkpointTally
	latencies      workload.Histogram
	kinds          []kindTally
	relations      map[string]*relationTally
	warnings       []string
	sampled        bool // the repeats are rounds of one run
	early          earlyEnd
}

type relationTally struct {
	hits, reads, pages int64
	usage              []int64
}

func newTally() *tally {
	t := &tally{times: map[string]float64{}, counts: map[string]int64{}}
	for _, always := range []string{"wal_records", "wal_bytes", "clog_accesses", "clog_reads"} {
		t.counts[always] = 0
	}
	return t
}

// add takes what a world has counted, which then counts from zero again.
func (t *tally) add(w *World, batches []batch) {
	server, strategy := w.Server, w.Server.Buffers.Strategy
	t.repeats, t.sampled = append(t.repeats, batches), w.sampled
	t.checkpoints.add(w)
	t.timed += w.Driver.Completed - w.counted
	t.untimed += w.untimed
	t.steps += w.Machine.Steps() - w.countedSteps
	w.counted, w.untimed, w.countedSteps = w.Driver.Completed, 0, w.Machine.Steps()
	w.weighed.take(w, 1)
	for name, spent := range w.weighed.times {
		t.times[name] += spent
	}
	for name, count := range server.TakeCounts() {
		t.counts[name] += count
	}
	t.counts["buffer_allocs"] += strategy.Allocations
	t.counts["clock_ticks"] += strategy.Ticks() - w.countedTicks
	t.counts["disk_reads"] += server.Storage.DiskReads
	t.fromFreelist += strategy.FromFreelist
	strategy.Allocations, strategy.FromFreelist, w.countedTicks, server.Storage.DiskReads = 0, 0, strategy.Ticks(), 0
	t.counts["spin_sleeps"] += w.spinSleeps() - w.countedSleeps
	w.countedSleeps = w.spinSleeps()
	t.latencies.Merge(&w.weighed.latencies, 1)
	t.addKinds(w)
	w.weighed = weighed{}

	if t.relations == nil {
		t.relations = map[string]*relationTally{}
	}
	byNumber := make([]*relationTally, len(server.Buffers.Traffic))
	for i, traffic := range server.Buffers.Traffic {
		name := server.Catalog.Relations[i].Name // which a table shares with its visibility map
		if t.relations[name] == nil {
			t.relations[name] = &relationTally{usage: make([]int64, max(server.Config.MaxUsageCount, 5)+1)}
		}
		byNumber[i] = t.relations[name]
		byNumber[i].hits += traffic.Hits
		byNumber[i].reads += traffic.Reads
	}
	clear(server.Buffers.Traffic)
	if batches == nil {
		return
	}
	for i, r := range server.Catalog.Relations {
		if r.Fork == bufmgr.MainFork {
			byNumber[i].pages += r.Pages
		}
	}
	for _, h := range server.Buffers.Pool.Headers() {
		if h.Tag != buffer.NoTag {
			byNumber[h.Tag.Relation()].usage[h.Usage]++
		}
	}
}

func (t *tally) figures(p settings.Point) results.Figures {
	f := results.Figures{
		Transactions: t.timed, Steps: t.steps, Warnings: []string{},
		Time: t.shares(), PerTxn: map[string]float64{}, Relations: map[string]results.Relation{},
	}
	t.estimate(p, &f)
	if f.LimitedBy = limitedBy(f.Time); keepsUp(p, f.Throughput) {
		f.LimitedBy = "Client:ClientRead"
	}

	f.LatencyMS, f.ByTransaction = latencyOf(&t.latencies), t.byTransaction(f.Throughput)
	transactions := t.timed + t.untimed
	for name, count := range t.counts {
		if f.PerTxn[name] = ratio(count, transactions); slices.Contains(onlyWhenTimed, name) {
			f.PerTxn[name] = ratio(count, t.timed)
		}
	}
	f.FreelistShare = ratio(t.fromFreelist, t.counts["buffer_allocs"])
	for name, r := range t.relations {
		relation := results.Relation{AccessesPerTxn: ratio(r.hits+r.reads, transactions), HitRatio: ratio(r.hits, r.hits+r.reads)}
		relation.Pages = ratio(r.pages, int64(len(t.repeats)))
		for _, buffers := range r.usage {
			relation.UsageCounts = append(relation.UsageCounts, ratio(buffers, int64(len(t.repeats))))
		}
		f.Relations[name] = relation
	}
	slices.Sort(t.warnings)
	f.Warnings = append(append(f.Warnings, slices.Compact(t.warnings)...), slowWarnings(p, &f)...)
	t.checkpoints.report(p, transactions, &f)
	f.Warnings = append(f.Warnings, idleAutovacuum(p, &f)...)
	noteBlindSpots(p, &f)
	convert(&f, p.Workload.Throughput)
	return f
}

// onlyWhenTimed is the counts that untimed transactions never raise.
var onlyWhenTimed = []string{"fast_path_locks", "spin_sleeps", "deadlocks"}

func ratio(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func (t *tally) shares() map[string]float64 {
	var sum float64
	names := slices.Sorted(maps.Keys(t.times))
	for _, name := range names {
		sum += max(t.times[name], 0)
	}
	shares := map[string]float64{}
	for _, name := range names {
		if t.times[name] > 0 {
			shares[name] = t.times[name] / sum
		}
	}
	return shares
}
