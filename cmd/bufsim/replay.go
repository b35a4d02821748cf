package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/replay"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/trace"
	"github.com/bufsim/bufsim/plots"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/scenarios"
)

var replayCommand = command{
	name:      "replay",
	arguments: "TRACE",
	summary:   "Count each policy's misses on a page trace",
	examples: `
		bufsim replay pages.txt --policy clock-sweep,s3-fifo,optimal --buffers 1000,5000,15000
		# Every policy, with miss-ratio curves
		bufsim replay oltp.gz --policy all --buffers 8MB,32MB,128MB --out results/oltp
		# A table in which two columns name a page, from standard input
		bufsim replay - --columns relfilenode,block --set postgres.bm_max_usage_count=2 < reads.csv`,
	define: defineReplay,
}

const curvesFile = "miss-ratio"

type replayOptions struct {
	policies, buffers, set []string
	seed                   int64
}

func defineReplay(flags *pflag.FlagSet) action {
	var o replayOptions
	var reading trace.Options
	flags.StringSliceVar(&o.policies, "policy", nil, "`names` from bufsim list policies, or all (default all but optimal, which keeps the trace in memory)")
	flags.StringSliceVar(&o.buffers, "buffers", []string{"256", "1024", "4096", "16384", "65536"}, "`sizes` of the pool, in pages or as 128MB")
	flags.StringArrayVar(&o.set, "set", nil, "set postgres.policy_options.NAME or postgres.bm_max_usage_count, as `key=value`; repeatable")
	flags.Int64Var(&o.seed, "seed", 1, "`seed` for policies that draw random numbers")
	flags.StringVar(&reading.Format, "trace-format", "auto", "the trace's `format`: text, csv, arc, lirs or oracleGeneral")
	flags.StringSliceVar(&reading.Columns, "columns", nil, "the `columns` of a CSV trace that name a page, by heading or by position from 1")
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
		source, err := openTrace(args[0], reading)
		if err != nil {
			return badInput(err)
		}
		defer source.Close()
		var folder *experiment.Folder
		if *out != "" {
			if folder, err = experiment.OpenFolder(*out, curvesFile+".svg", curvesFile+".png"); err != nil {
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

// cases returns every policy at each size, the smallest size first.
func (o replayOptions) cases(env *environment) ([]replay.Case, error) {
	designs, policyErr := o.designs()
	sizes, sizeErr := o.sizes()
	if err := errors.Join(policyErr, sizeErr); err != nil {
		return nil, err
	}
	setups := make([]*settings.Setup, len(designs))
	var idle []string
	used := false
	for i, design := range designs {
		scenario, err := o.settingsFor(design)
		if err != nil {
			return nil, err
		}
		setups[i], idle = scenario.Points[0].Setup, append(idle, scenario.Warnings...)
		used = used || len(scenario.Warnings) < len(o.set)
	}
	if !used { // a setting that is meant for one of the policies is bound to be idle in the others
		env.warn(idle...)
	}
	var cases []replay.Case
	for _, size := range sizes {
		for i, design := range designs {
			cases = append(cases, replay.Case{Policy: design, Buffers: size, Setup: setups[i]})
		}
	}
	return cases, nil
}

func (o replayOptions) designs() (designs []policies.Design, err error) {
	if len(o.policies) == 0 {
		return slices.DeleteFunc(policies.All(), func(d policies.Design) bool { return d.ReplayOnly }), nil
	}
	for _, name := range o.policies {
		if name = strings.TrimSpace(name); strings.EqualFold(name, "all") {
			return policies.All(), nil
		}
		design, err := scenarios.FindPolicy(name)
		if err != nil {
			return nil, fmt.Errorf("--policy: %w", err)
		}
		if !slices.ContainsFunc(designs, func(d policies.Design) bool { return d.Name == design.Name }) {
			designs = append(designs, design)
		}
	}
	return designs, nil
}

func (o replayOptions) sizes() ([]int, error) {
	const mostBuffers = int(4 * settings.TB / settings.PageSize) // as for shared_buffers
	var sizes []int
	for _, text := range o.buffers {
		size, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			if scenario, err := defaultsWith(1, "postgres.shared_buffers="+strconv.Quote(strings.TrimSpace(text))); err == nil {
				size = int(scenario.Points[0].Postgres.SharedBuffers)
			}
		}
		if size < 1 || size > mostBuffers {
			return nil, fmt.Errorf("--buffers: %q is no size of a pool; write pages from 1 to %d, or an amount from 128kB up, such as 8GB", text, mostBuffers)
		}
		sizes = append(sizes, size)
	}
	if sizes == nil {
		return nil, errors.New("--buffers: name at least one size")
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

var replayKey = regexp.MustCompile(`(?i)^\s*postgres\.(policy_options\b|bm_max_usage_count\s*=)`)

// settingsFor reads --set as a scenario would, so that it has the same spellings and messages.
func (o replayOptions) settingsFor(design policies.Design) (*scenarios.Scenario, error) {
	for _, setting := range o.set {
		if !replayKey.MatchString(setting) || strings.Contains(setting, "[") {
			return nil, fmt.Errorf("--set %s: a replay takes only one value for each of postgres.policy_options.NAME and postgres.bm_max_usage_count",
				report.Printable(setting))
		}
	}
	if design.ReplayOnly {
		return defaultsWith(o.seed) // no scenario may name it
	}
	return defaultsWith(o.seed, append(slices.Clone(o.set), "postgres.policy="+strconv.Quote(design.Name))...)
}

func defaultsWith(seed int64, set ...string) (*scenarios.Scenario, error) {
	// The most RAM and no data to speak of, so that the simulated machine has room for any pool.
	const text = "clients = 1\nmachine.ram = '64TB'\nworkload.scale = 1"
	return scenarios.Parse("replay", []byte(text), scenarios.Overrides{Set: set, Seed: &seed})
}
