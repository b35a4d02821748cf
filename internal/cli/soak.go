package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/tools/soak"
	"github.com/bufsim/bufsim/scenarios"
)

var soakCommand = command{
	name:      "soak",
	arguments: "[SCENARIO]",
	summary:   "Simulate random scenarios, or a given one, with every invariant checked",
	examples: `
		bufsim soak --count 10000
		# One that failed, by its seed or from the scenario that was printed
		bufsim soak --seed 4711 --count 1
		bufsim soak failed.toml
		# With the flags of run
		bufsim soak failed.toml --clients 2 --set postgres.policy=sieve`,
	define: defineSoak,
}

func defineSoak(flags *pflag.FlagSet) action {
	count := flags.Int("count", 1000, "simulate `N` random scenarios")
	overrides, work := overrideFlags(flags), workFlags(flags)
	flags.Lookup("seed").Usage = "`seed` of the first random scenario, each further one taking the next (default 1); with SCENARIO, in place of run.seed"
	return func(ctx context.Context, env *environment, args []string) error {
		switch {
		case len(args) > 0 && flags.Changed("count"):
			return badInput(errors.New("--count is for random scenarios, so name none beside it"))
		case len(args) > 0:
			return env.soakScenario(ctx, args, overrides, work)
		case slices.ContainsFunc([]string{"set", "clients", "variant", "machine"}, flags.Changed):
			return badInput(errors.New("--set, --clients, --variant and --machine change a scenario, so name one; a random one is made from its seed alone"))
		case *count < 1:
			return badInput(errors.New("--count must be 1 or more"))
		}
		advance := func() {}
		if !*work.quiet {
			advance = env.progressBar("soak", *count)
		}
		failed, err := soak.Run(ctx, *cmp.Or(overrides.Seed, new(int64(1))), *count, *work.jobs, advance)
		for _, f := range failed { // even after an interrupt
			fmt.Fprintf(env.stdout, "# bufsim soak --seed %d --count 1\n# %s\n%s\n", f.Seed, strings.ReplaceAll(f.Error, "\n", "\n# "), f.Scenario)
		}
		switch {
		case err != nil:
			return err
		case len(failed) > 0:
			return fmt.Errorf("%d of %s failed", len(failed), results.Count(*count, "scenario"))
		}
		_, err = fmt.Fprintln(env.stdout, results.Count(*count, "scenario"), "passed every check")
		return err
	}
}

func (env *environment) soakScenario(ctx context.Context, args []string, overrides *scenarios.Overrides, work workOptions) error {
	scenario, err := env.loadScenario(args, overrides)
	if err != nil {
		return err
	}
	runner, err := env.runner(scenario, work)
	if err != nil {
		return err
	}
	runner.Model.Measure = soak.Measure
	found, err := runner.RunAll(ctx, scenario)
	if err != nil {
		return err
	}
	if err := failures(found, nil); err != nil {
		return err
	}
	_, err = fmt.Fprintln(env.stdout, results.Count(len(found.Points), "point"), "passed every check")
	return err
}
