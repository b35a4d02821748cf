package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// workOptions are the flags of the commands that simulate many points.
type workOptions struct {
	jobs  *int
	quiet *bool
}

func workFlags(flags *pflag.FlagSet) workOptions {
	return workOptions{jobsFlag(flags), quietFlag(flags)}
}

// budget refuses points that the host has no memory for.
func (env *environment) budget(scenario string, points []scenarios.Point, wantedJobs int) (experiment.Budget, error) {
	budget, err := env.model.Budget(points, wantedJobs)
	if err != nil {
		return budget, badInput(fmt.Errorf("%s: %w", scenario, err))
	}
	return budget, nil
}

// runner returns what simulates a scenario, with as many jobs as memory allows.
func (env *environment) runner(scenario *scenarios.Scenario, work workOptions) (experiment.Runner, error) {
	wanted := min(*work.jobs, len(scenario.Points))
	budget, err := env.budget(scenario.Name, scenario.Points, wanted)
	if err != nil {
		return experiment.Runner{}, err
	}
	runner := experiment.Runner{Model: env.model, Jobs: budget.Jobs}
	if *work.quiet {
		return runner, nil
	}
	if runner.Jobs < wanted {
		env.note("running %s, not %d: a point needs up to %s, and this host has %s",
			results.Count(runner.Jobs, "job"), wanted, experiment.Size(budget.Largest), experiment.Size(experiment.HostMemory()))
	}
	runner.Progress = func(saved, total int) func() {
		if saved > 0 {
			env.note("earlier runs have saved %d of %s, which are not simulated again", saved, results.Count(total, "point"))
		}
		return env.progressBar(scenario.Name, total-saved)
	}
	return runner, nil
}

// noteSavedPoints starts a line of its own, as it follows a progress bar or ^C.
func (env *environment) noteSavedPoints(folder *experiment.Folder) {
	env.note("\nthe finished points are saved in %s; the same command goes on from them", folder.Path)
}
