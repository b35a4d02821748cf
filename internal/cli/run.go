package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/scenarios"
)

var runCommand = command{
	name:      "run",
	arguments: "SCENARIO",
	summary:   "Simulate every point; print a table and write plots and a report",
	details: `
		Each point is saved in the output folder as it finishes, so a later run into that folder simulates
		only the points whose settings are new. --machine replaces the whole [machine] table, and drops the
		measurements, max_connections and client_threads. No result depends on --jobs.`,
	examples: `
		bufsim run designs-x86
		# Part of it, on another machine
		bufsim run designs-x86 --set machine.preset=epyc-96 --clients 1,96,192 --variant partitioned
		# Along a swept key, as a table to paste
		bufsim run mine.toml --set 'postgres.shared_buffers=[1GB,4GB,16GB]' --x shared_buffers --format markdown
		# Does each change hold on eight other plausible machines?
		bufsim run mine.toml --ensemble 8
		# The second of eight shares, for bufsim merge
		bufsim run mine.toml --shard 2/8`,
	define: defineRun,
}

func defineRun(flags *pflag.FlagSet) action {
	overrides, work, output := overrideFlags(flags), workFlags(flags), outputFlags(flags)
	var shard experiment.Shard
	flags.Func("shard", "simulate only share `I/N` of the points", func(text string) (err error) {
		shard, err = experiment.ParseShard(text)
		return err
	})
	tracePath := flags.String("trace", "", "write the pages that one point asks for to this `file`, for bufsim replay or libCacheSim")
	members := ensembleFlag(flags)
	return func(ctx context.Context, env *environment, args []string) error {
		scenario, err := env.loadScenario(args, overrides)
		if err != nil {
			return err
		}
		x, err := report.FindX(*output.x, sweptKeys(scenario))
		if err != nil {
			return badInput(err)
		}
		comparisons, err := ensembleComparisons(scenario, x, *members)
		if err != nil {
			return err
		}
		if *tracePath != "" {
			if err := checkTraceable(scenario, shard); err != nil {
				return err
			}
		}
		runner, err := env.runner(scenario, work)
		if err != nil {
			return err
		}
		if err := env.protectFromRun(args, output.path(scenario.Name, shard), *tracePath); err != nil {
			return err
		}
		folder, err := output.open(scenario.Name, shard)
		if err != nil {
			return err
		}
		defer folder.Close()
		if *tracePath == "" { // a saved point has no trace
			runner.Saved, err = folder.SavedPoints()
		} else {
			err = tracePoint(&runner.Model, *tracePath)
		}
		if err != nil {
			return err
		}
		if !*work.quiet {
			runner.Finished = env.showFinished
		}
		found, err := runner.RunShard(ctx, scenario, shard)
		if err == nil && len(comparisons) > 0 {
			err = runner.Judge(ctx, scenario, found, comparisons, *members)
		}
		if err != nil {
			if runner.Saved != nil {
				env.noteSavedPoints(folder)
			}
			return err
		}
		if err := env.publish(found, folder, output, *work.quiet); err != nil {
			return err
		}
		runner.Saved.DiscardOtherPrograms()
		return failures(found, repeatCommand(args[0], overrides, folder.Path))
	}
}

func sweptKeys(scenario *scenarios.Scenario) []string {
	var keys []string
	for _, axis := range scenario.Sweep {
		keys = append(keys, axis.Key)
	}
	return keys
}
