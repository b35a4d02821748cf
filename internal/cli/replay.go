package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/replay"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/trace"
	"github.com/bufsim/bufsim/plots"
)

var replayCommand = command{
	name:      "replay",
	arguments: "TRACE",
	summary:   "Count each policy's misses on a page trace",
	details: `
		text has a page number on each line, and lirs the same with * markers. arc has a first page, a count
		and two unused fields. csv is any table with headings, psql's included. oracleGeneral is
		libCacheSim's, in which every object counts as one page. Any may be in gzip or zstd.

		A line may have 64 kB, and a request 16,777,216 pages. Each pool takes up to 112 bytes a buffer, and
		optimal keeps 16 bytes for each request and 40 for each distinct page.`,
	examples: `
		bufsim replay pages.txt --policy clock-sweep,s3-fifo,optimal --buffers 1000,5000,15000
		# Every policy, with miss-ratio curves
		bufsim replay oltp.gz --policy all --buffers 8MB,32MB,128MB --out results/oltp
		# A table in which two columns name a page, from standard input
		bufsim replay - --columns relfilenode,block --set postgres.bm_max_usage_count=2 < reads.csv`,
	define: defineReplay,
}

const curvesFile = "miss-ratio"

func defineReplay(flags *pflag.FlagSet) action {
	var o replayOptions
	var reading trace.Options
	flags.StringSliceVar(&o.policies, "policy", nil, "`names` from bufsim list policies, or all (default all but optimal, which keeps the trace in memory)")
	flags.StringSliceVar(&o.buffers, "buffers", []string{"256", "1024", "4096", "16384", "65536"}, "`sizes` of the pool, in pages or as 128MB")
	flags.StringArrayVar(&o.set, "set", nil, "set postgres.policy_options.NAME or postgres.bm_max_usage_count, as `key=value`; repeatable")
	flags.Int64Var(&o.seed, "seed", 1, "`seed` for policies that draw random numbers")
	flags.StringVar(&reading.Format, "trace-format", "auto", "the trace's `format`: text, csv, arc, lirs or oracleGeneral")
	flags.StringSliceVar(&reading.Columns, "columns", nil, "the `columns` of a CSV trace that name a page, by heading or by position from 1")
	flags.StringVar(&reading.LengthColumn, "length-column", "", "the `column` of a CSV trace that says how many consecutive pages a row asks for")
	out := flags.String("out", "", "`folder` in which to draw miss-ratio curves")
	format, jobs, quiet := formatFlag(flags), jobsFlag(flags), quietFlag(flags)
	flags.Lookup("jobs").Usage = "replay up to `N` pools at once (default one for each CPU)"

	return func(ctx context.Context, env *environment, args []string) error {
		if len(args) != 1 {
			return badInput(fmt.Errorf("name one trace, not %d: a file, or - for standard input", len(args)))
		}
		cases, err := o.cases(env)
		if err != nil {
			return badInput(err)
		}
		curves := []string{curvesFile + ".svg", curvesFile + ".png"}
		var written []string
		if *out != "" {
			written = experiment.PathsWritten(*out, curves...)
		}
		if err := env.protect(args, written...); err != nil {
			return err
		}
		source, err := openTrace(args[0], reading)
		if err != nil {
			return badInput(err)
		}
		defer source.Close()
		var folder *experiment.Folder
		if *out != "" {
			if folder, err = experiment.OpenFolder(*out, curves...); err != nil {
				return badInput(err)
			}
			defer folder.Close()
		}
		note := env.note
		if *quiet {
			note = func(string, ...any) {}
		}
		note("reading %s as %s", report.Printable(args[0]), report.Printable(source.Description()))

		found, err := replay.Run(ctx, source, cases, replay.Limits{Jobs: *jobs, Memory: experiment.UsableMemory()})
		env.warn(source.Warnings()...)
		if errors.As(err, new(replay.InputError)) {
			return badInput(err)
		} else if err != nil {
			return err
		}
		if found.Kept > 0 {
			note("optimal kept the trace in %s of memory: %d bytes a request, and %d a distinct page",
				experiment.Size(found.Kept), replay.BytesPerRequest, replay.BytesPerPage)
		}
		if folder != nil {
			if err := writeChart(folder, curvesFile, found.Curves(filepath.Base(args[0])), plots.SVG, plots.PNG); err != nil {
				return err
			}
			note("wrote %[1]s.svg, %[1]s.png to %s", curvesFile, folder.Path)
		}
		return found.Write(env.stdout, *format)
	}
}

func openTrace(path string, o trace.Options) (*trace.Reader, error) {
	if path == "-" {
		return trace.NewReader("standard input", os.Stdin, o)
	}
	return trace.Open(path, o)
}
