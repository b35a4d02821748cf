package main

import (
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

const examplesFolder = "docs/examples/"

// examplePlot is what a page of docs/examples draws of its scenario, as bufsim plot's flags would say it.
type examplePlot struct {
	metric   string
	variants []string // all, if empty
}

var examplePlots = map[string]examplePlot{
	"numa-clock":  {report.Throughput, []string{"one-hand", "batched", "per-node"}},
	"partitions":  {report.Throughput, nil},
	"policies":    {report.Throughput, []string{"clock-sweep", "arc", "sieve", "s3-fifo"}},
	"root-pin":    {report.Throughput, nil},
	"usage-count": {"buffer_allocs", nil},
}

// variation is a bundled scenario with a --set. It has no files of its own, and serves only an excerpt.
type variation struct{ name, scenario, set string }

var variations = []variation{
	{"partitions-fits", "partitions", "workload.scale=50"},
	{"root-pin-19", "root-pin", "postgres.release=19"},
}

var excerpts = []excerpt{
	{
		page: "README.md", heading: "Design",
		rows: []string{"global-lock", "shared-mapping-lock", "partitioned", "freelist", "lockless-clock"},
		columns: []column{
			{"tps", "designs-x86", "%s, 32 clients", throughput},
			{"Change", "designs-x86", "%s, 32 clients", change},
			{"Limited by", "designs-x86", "%s, 32 clients", limitedBy},
		},
	},
	{
		page: examplesFolder + "numa-clock.md", heading: "Variant",
		rows: []string{"one-hand", "batched", "per-node", "per-node-balanced", "all"},
		columns: []column{
			{"1 client: tps", "numa-clock", "%s, 1 client", throughput},
			{"hits", "numa-clock", "%s, 1 client", hitRatio},
			{"48 clients: tps", "numa-clock", "%s, 48 clients", throughput},
			{"hits", "numa-clock", "%s, 48 clients", hitRatio},
			{"384 clients: tps", "numa-clock", "%s, 384 clients", throughput},
			{"hits", "numa-clock", "%s, 384 clients", hitRatio},
			{"limited by", "numa-clock", "%s, 384 clients", limitedBy},
		},
	},
	{
		page: examplesFolder + "partitions.md", heading: "Partitions",
		rows: []string{"32", "64", "128", "256", "1024"},
		columns: []column{
			{"tps, evicting", "partitions", "evicts, postgres.num_buffer_partitions=%s, 384 clients", throughput},
			{"Waiting for BufferMapping", "partitions", "evicts, postgres.num_buffer_partitions=%s, 384 clients", mappingWait},
			{"tps, data fits", "partitions-fits", "evicts, postgres.num_buffer_partitions=%s, 384 clients", throughput},
		},
	},
	{
		page: examplesFolder + "policies.md", heading: "Policy",
		rows: []string{"sieve", "s3-fifo", "arc", "arc-8.0", "2q", "2q-8.0", "clock-sweep", "clock", "lru", "fifo"},
		columns: []column{
			{"Hit ratio, 1 client", "policies", "%s, 1 client", hitRatio},
			{"tps, 1 client", "policies", "%s, 1 client", throughput},
			{"tps, 96 clients", "policies", "%s, 96 clients", throughput},
			{"Waiting for the list lock, 96 clients", "policies", "%s, 96 clients", listLockWait},
		},
	},
	{
		page: examplesFolder + "root-pin.md", heading: "Load",
		rows: []string{"1 client", "8 clients", "24 clients", "48 clients", "96 clients"},
		columns: []column{
			{"tps, pin-each-time", "root-pin", "pin-each-time, %s", throughput},
			{"tps, stays-pinned", "root-pin", "stays-pinned, %s", throughput},
			{"Change", "root-pin", "stays-pinned, %s", change},
			{"Change on release 19", "root-pin-19", "stays-pinned, %s", change},
		},
	},
	{
		page: examplesFolder + "usage-count.md", heading: "Cap",
		rows: []string{"1", "2", "3", "5", "8", "16"},
		columns: []column{
			{"Hit ratio: uniform", "usage-count", "uniform, postgres.bm_max_usage_count=%s, 16 clients", hitRatio},
			{"zipfian", "usage-count", "zipfian, postgres.bm_max_usage_count=%s, 16 clients", hitRatio},
			{"exponential", "usage-count", "exponential, postgres.bm_max_usage_count=%s, 16 clients", hitRatio},
			{"Ticks an eviction, exponential", "usage-count", "exponential, postgres.bm_max_usage_count=%s, 16 clients", ticksPerEviction},
			{"tps, exponential", "usage-count", "exponential, postgres.bm_max_usage_count=%s, 16 clients", throughput},
		},
	},
}

func (p project) drawExample(r *results.Results, plot examplePlot) error {
	selected, err := r.Select(results.Selection{Variants: plot.variants})
	if err != nil {
		return err
	}
	view, err := report.NewView(selected, "")
	if err != nil {
		return err
	}
	chart, err := view.Chart(plot.metric, false)
	if err != nil {
		return err
	}
	return p.draw(examplesFolder+r.Name, chart)
}
