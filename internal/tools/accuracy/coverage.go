package main

import (
	"bytes"
	"context"
	_ "embed" // for the loads
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

const coverageFile = figuresFolder + "coverage.md"

//go:embed coverage.toml
var coverageText []byte

const (
	coverageSeeds = 20
	longer        = 100
)

// lengths are other ways to measure a steady state, which must all give the same figure.
var lengths = []string{"run.repeats=1", "run.repeats=100", "run.duration=200ms", "run.duration=1min"}

// coverage checks that the default interval holds the figure of a far longer run.
func (p project) coverage(ctx context.Context) error {
	var file struct {
		Load []struct {
			Name string
			Set  []string
		}
	}
	if err := toml.NewDecoder(bytes.NewReader(coverageText)).DisallowUnknownFields().Decode(&file); err != nil {
		return err
	}
	table := report.Table{Columns: []report.Column{{Title: "Load"}}}
	for _, title := range slices.Concat([]string{"Long run, tps", "Intervals that hold it", "Mean +/-", "Mean of the seeds"}, lengths) {
		table.Columns = append(table.Columns, report.Column{Title: title, Numeric: true})
	}
	for _, load := range file.Load {
		cells, err := p.coverageOf(ctx, load.Set)
		if err != nil {
			return fmt.Errorf("%s: %w", load.Name, err)
		}
		table.Rows = append(table.Rows, append([]string{load.Name}, cells...))
	}
	page := bytes.NewBufferString(fmt.Sprintf("# Whether the intervals hold\n\n"+
		"Each load of [coverage.toml](../../../internal/tools/accuracy/coverage.toml) runs with default settings on %d seeds, and once, on another seed,\n"+
		"for %d times as many transactions. The last five columns are against that long run. `%s coverage` writes this page.\n\n",
		coverageSeeds, longer, command))
	return errors.Join(table.Write(page, report.Markdown), p.write(coverageFile, page.Bytes()))
}

func (p project) coverageOf(ctx context.Context, load []string) ([]string, error) {
	var changes [][]string
	for seed := range coverageSeeds {
		changes = append(changes, []string{fmt.Sprint("run.seed=", seed+1)})
	}
	seeds, err := p.measureEach(ctx, load, changes)
	if err != nil {
		return nil, err
	}
	changes = [][]string{{"run.seed=0", fmt.Sprint("run.min_transactions=", longer*seeds[0].Transactions), fmt.Sprint("run.max_steps=", 2*longer*seeds[0].Steps)}}
	for _, length := range lengths {
		changes = append(changes, []string{length})
	}
	others, err := p.measureEach(ctx, load, changes)
	if err != nil {
		return nil, err
	}
	long, held := others[0].Throughput, 0
	var means, halves []float64
	for _, f := range seeds {
		means, halves = append(means, f.Throughput), append(halves, f.HalfInterval()/f.Throughput)
		if f.CI95[0] <= long && long <= f.CI95[1] {
			held++
		}
	}
	cells := []string{report.Number(long), fmt.Sprintf("%d of %d", held, len(seeds)), report.Percent(exact.Mean(halves)), report.Gain(exact.Mean(means) / long)}
	for _, f := range others[1:] {
		cells = append(cells, fmt.Sprintf("%s ±%s", report.Gain(f.Throughput/long), report.Percent(f.HalfInterval()/f.Throughput)))
	}
	return cells, nil
}

// measureEach simulates a load with each list of changes.
func (p project) measureEach(ctx context.Context, load []string, changes [][]string) ([]results.Figures, error) {
	figures := make([]results.Figures, len(changes))
	return figures, experiment.InParallel(ctx, runtime.GOMAXPROCS(0), len(changes), func(ctx context.Context, i int) error {
		s, err := scenarios.Parse("coverage", []byte("clients = 1"), scenarios.Overrides{Set: slices.Concat(load, changes[i])})
		if err == nil {
			figures[i], err = p.model.Measure(ctx, s.Points[0].Point)
		}
		return err
	})
}
