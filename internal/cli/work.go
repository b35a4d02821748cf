package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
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
			env.note("going on from an earlier attempt, which saved %d of %s", saved, results.Count(total, "point"))
		}
		return env.progressBar(scenario.Name, total-saved)
	}
	return runner, nil
}

// progressBar returns the function that moves the bar one step. Only a terminal gets a bar.
func (env *environment) progressBar(label string, steps int) (advance func()) {
	file, isFile := env.stderr.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || steps == 0 {
		return func() {}
	}
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(file),
		progressbar.OptionSetDescription(report.Printable(label)),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
	return func() { _ = bar.Add(1) } // a bar that cannot be drawn is no reason to stop
}

// noteSavedPoints starts a line of its own, as it follows a progress bar or ^C.
func (env *environment) noteSavedPoints(folder *experiment.Folder) {
	env.note("\nthe finished points are saved in %s; the same command goes on from them", folder.Path)
}
