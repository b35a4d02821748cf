package main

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

// runner returns what simulates a scenario, or refuses one that the host has no memory for.
func (env *environment) runner(scenario *scenarios.Scenario, work workOptions) (experiment.Runner, error) {
	host := experiment.HostMemory()
	needed, err := env.model.MemoryNeeded(scenario.Points, host)
	if err != nil {
		return experiment.Runner{}, badInput(fmt.Errorf("%s: %w", scenario.Name, err))
	}
	wanted := min(*work.jobs, len(scenario.Points))
	runner := experiment.Runner{Model: env.model, Jobs: experiment.JobsThatFit(wanted, needed, host)}
	if *work.quiet {
		return runner, nil
	}
	if runner.Jobs < wanted {
		env.note("running %s, not %d: a point needs up to %s, and this host has %s",
			results.Count(runner.Jobs, "job"), wanted, experiment.Size(needed), experiment.Size(host))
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

func (env *environment) note(format string, args ...any) {
	fmt.Fprintf(env.stderr, format+"\n", args...)
}
