package cli

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

// The files of a run, beside results.FileName.
const (
	csvFile    = "results.csv"
	reportFile = "report.html"
)

var runFiles = []string{results.FileName, csvFile, report.Throughput + ".svg", report.Throughput + ".png", reportFile}

// heatMapSuffix follows a metric in the name of a heat map's file.
const heatMapSuffix = "-heatmap"

// sweepFiles are those of a run that sweeps two keys or more.
var sweepFiles = append(slices.Clone(runFiles), report.Throughput+heatMapSuffix+".svg", report.Throughput+heatMapSuffix+".png")

// outputOptions are the flags of the commands that print and write a run's results.
type outputOptions struct {
	format *report.Format
	x, out *string
}

func outputFlags(flags *pflag.FlagSet) outputOptions {
	return outputOptions{formatFlag(flags), xFlag(flags), flags.String("out", "", "`folder` for the files (default results/SCENARIO)")}
}

func xFlag(flags *pflag.FlagSet) *string {
	return flags.String("x", "", "lay tables and plots out along this swept `key` (default clients, unless there is only one count)")
}

func defaultFolder(name string) string { return filepath.Join("results", report.FileName(name)) }

// path names the output folder. By default each shard has its own, so that they can run side by side.
func (o outputOptions) path(scenario string, shard experiment.Shard) string {
	path := *o.out
	if path == "" {
		path = defaultFolder(scenario)
		if shard.Of > 0 {
			path = filepath.Join(path, fmt.Sprintf("shard-%d-of-%d", shard.Index, shard.Of))
		}
	}
	return path
}

// open locks the output folder.
func (o outputOptions) open(scenario string, shard experiment.Shard) (*experiment.Folder, error) {
	folder, err := experiment.OpenFolder(o.path(scenario, shard), sweepFiles...)
	return folder, badInput(err)
}

// publish writes a run's files, then prints its table and warnings. The files
// come first because a closed pipe, as from head, ends the program.
func (env *environment) publish(r *results.Results, folder *experiment.Folder, o outputOptions, quiet bool) error {
	view, err := report.NewView(r, *o.x)
	if err != nil {
		return badInput(err)
	}
	filesErr := writeRunFiles(folder, view)
	if err := view.Write(env.stdout, *o.format); err != nil {
		return err
	}
	env.warnAbout(view.Warnings())
	if filesErr == nil && !quiet {
		written := runFiles
		if view.HasHeatMap() {
			written = sweepFiles
		}
		env.note("wrote %s to %s", strings.Join(written, ", "), folder.Path)
	}
	return filesErr
}

func writeRunFiles(folder *experiment.Folder, view *report.View) error {
	if err := writeAs(folder, results.FileName, view, report.JSON); err != nil {
		return err
	}
	if err := writeAs(folder, csvFile, view, report.CSV); err != nil {
		return err
	}
	if err := writeChart(folder, report.Throughput, view.ThroughputChart(), plots.SVG, plots.PNG); err != nil {
		return err
	}
	if view.HasHeatMap() {
		if err := writeChart(folder, report.Throughput+heatMapSuffix, view.ThroughputHeatMap(), plots.SVG, plots.PNG); err != nil {
			return err
		}
	}
	return writeReport(folder, view)
}

// printable is a View or a Scorecard.
type printable interface {
	Write(io.Writer, report.Format) error
}

func writeAs(folder *experiment.Folder, name string, content printable, format report.Format) error {
	var text bytes.Buffer
	if err := content.Write(&text, format); err != nil {
		return err
	}
	return folder.Write(name, text.Bytes())
}

func writeChart(folder *experiment.Folder, stem string, chart plots.Figure, formats ...plots.Format) error {
	for _, format := range formats {
		image, err := chart.Render(format)
		if err != nil {
			return err
		}
		if err := folder.Write(stem+"."+string(format), image); err != nil {
			return err
		}
	}
	return nil
}

func writeReport(folder *experiment.Folder, view *report.View) error {
	page, err := view.HTML()
	if err != nil {
		return err
	}
	return folder.Write(reportFile, page)
}
