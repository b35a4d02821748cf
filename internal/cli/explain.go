package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/explain"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/scenarios"
)

var explainCommand = command{
	name:      "explain",
	arguments: "SCENARIO",
	summary:   "Say where time goes at one point, and what removing each bottleneck would give",
	details: `
		Observing changes nothing, so the figures are those of run, except that the background writer's rounds
		are never sampled. Lock counts are those of LWLOCK_STATS for each transaction, with the background
		processes'. Each what-if has a third of run.max_steps.

		VARIANT.pprof has the simulated time of a million transactions, so a second in it is a microsecond
		for each. Its stacks come from the first 900,000 steps. VARIANT.trace.json, for Perfetto, has up to
		256 backends and about a thousand transactions, sampled 10,000 times.`,
	examples: `
		bufsim explain designs-x86 --clients 32 --variant global-lock
		# What a patch moved; --set chooses one value of a swept key
		bufsim explain lockless-clock-2014 --clients 128 --set workload.scale=5000
		# Simulated time by PostgreSQL function
		bufsim explain hot-root --clients 96 --out why && go tool pprof -top -cum why/*.pprof`,
	define: defineExplain,
}

func defineExplain(flags *pflag.FlagSet) action {
	overrides, work := overrideFlags(flags), workFlags(flags)
	flags.Lookup("clients").Usage = "the client `count` to explain (default the scenario's highest)"
	flags.Lookup("variant").Usage = "explain the variant with this `name`; give two to compare them (default the first two)"
	whatIfs := flags.Uint8("what-ifs", 3, "free up to `N` bottlenecks of each variant, in a simulation each")
	format := choiceFlag(flags, "format", "how to print the explanation", report.Text, report.Markdown, report.JSON)
	out := flags.String("out", "", "`folder` for the profiles and timelines (default results/SCENARIO/explain)")
	return func(ctx context.Context, env *environment, args []string) error {
		scenario, points, err := env.pointsToExplain(args, overrides)
		if err != nil {
			return err
		}
		budget, err := env.budget(scenario.Name, points, *work.jobs)
		if err != nil {
			return err
		}
		files := explain.FileNames(points)
		path := cmp.Or(*out, filepath.Join(defaultFolder(scenario.Name), "explain"))
		if err := env.protect(args, experiment.PathsWritten(path, files...)...); err != nil {
			return err
		}
		folder, err := experiment.OpenFolder(path, files...)
		if err != nil {
			return badInput(err)
		}
		defer folder.Close()

		options := explain.Options{Jobs: budget.Jobs, WhatIfs: int(*whatIfs)}
		if !*work.quiet {
			options.Progress = env.progressBar
		}
		explanation, err := explain.Explain(ctx, scenario, points, options)
		if err != nil {
			return err
		}
		// The files come first because a closed pipe, as from head, ends the program.
		saveErr := explanation.Save(folder, files)
		if err := explanation.Write(env.stdout, *format); err != nil {
			return err
		}
		env.warn(explanation.Warnings()...)
		if saveErr == nil && !*work.quiet {
			env.note("wrote %s to %s", strings.Join(files, ", "), folder.Path)
		}
		return saveErr
	}
}

func (env *environment) pointsToExplain(args []string, o *scenarios.Overrides) (*scenarios.Scenario, []scenarios.Point, error) {
	if len(o.Clients) > 1 {
		return nil, nil, badInput(errors.New("--clients: explain looks at one point, so give one count"))
	}
	if len(o.Variants) > 2 {
		return nil, nil, badInput(errors.New("--variant: explain takes one variant, or two to compare"))
	}
	scenario, err := env.loadScenario(args, o)
	if err != nil {
		return nil, nil, err
	}
	points, err := explain.Choose(scenario)
	return scenario, points, badInput(err)
}
