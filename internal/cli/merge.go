package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
)

var mergeCommand = command{
	name:      "merge",
	arguments: "RESULTS.json...",
	summary:   "Join the results of run --shard I/N into those of one run",
	details: `
		It names each shard that is missing, repeated or foreign. Builds of one unmodified commit count as
		the same bufsim, and any other build must be the same file everywhere. It reads up to 100,000 points
		of 64 MB each, and no more than the host has memory for.`,
	examples: `
		bufsim run mine.toml --shard 1/2
		bufsim run mine.toml --shard 2/2
		bufsim merge results/mine/shard-*/results.json`,
	define: defineMerge,
}

func defineMerge(flags *pflag.FlagSet) action {
	output, quiet := outputFlags(flags), quietFlag(flags)
	return func(_ context.Context, env *environment, args []string) error {
		whole, err := readShards(args)
		if err != nil {
			return badInput(err)
		}
		written := experiment.PathsWritten(cmp.Or(*output.out, defaultFolder(whole.Name)), sweepFiles...)
		if err := env.protect(locateResults(args), written...); err != nil {
			return err
		}
		folder, err := output.open(whole.Name, experiment.Shard{})
		if err != nil {
			return err
		}
		defer folder.Close()
		if err := env.publish(whole, folder, output, *quiet); err != nil {
			return err
		}
		return failures(whole, nil)
	}
}

func readShards(paths []string) (*results.Results, error) {
	if len(paths) == 0 {
		return nil, errors.New("name the results.json of each shard, or their folders")
	}
	files, err := readResults(paths)
	if err != nil {
		return nil, err
	}
	return results.Merge(files)
}
