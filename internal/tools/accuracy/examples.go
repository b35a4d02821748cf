package main

import (
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

const examplesFolder = "docs/how-to/examples/"

// examplePlot is what a page of docs/how-to/examples draws of its scenario, as bufsim plot's flags would say it.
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

	"io-workers":       {report.Throughput, nil},
	"concurrent-copy":  {report.Throughput, nil},
	"subtransactions":  {report.Throughput, nil},
	"multixacts":       {report.Throughput, nil},
	"old-snapshot":     {report.Throughput, nil},
	"vacuum-ring":      {"hit_ratio.accounts", nil},
	"slow-checkpoints": {report.Throughput, []string{"shared-wal", "shared-wal-rare"}},
}

// variation is a bundled scenario with a --set. It has no files of its own, and serves only an excerpt.
type variation struct{ name, scenario, set string }

var variations = []variation{
	{"partitions-fits", "partitions", "workload.scale=50"},
	{"root-pin-19", "root-pin", "postgres.release=19"},
	{"io-workers-sync", "io-workers", "postgres.io_method=sync"},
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
