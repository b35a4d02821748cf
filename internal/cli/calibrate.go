package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/fit"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

var calibrateCommand = command{
	name:      "calibrate",
	arguments: "SCENARIO",
	summary:   "Fit the values named in fit to measured figures; print the scenario with them filled in",
	details: `
		It changes up to three keys until the first variant matches the [[measured]] points marked fitted,
		or else that of the lowest client count. There must be as many points as keys, and each key needs a
		value above zero to start from. It stops at an error of 0.2%, or after ten steps.`,
	examples: `
		bufsim calibrate mine.toml > fitted.toml
		bufsim run fitted.toml`,
	define: defineCalibrate,
}

func defineCalibrate(flags *pflag.FlagSet) action {
	overrides, work := overrideFlags(flags), workFlags(flags)
	return func(ctx context.Context, env *environment, args []string) error {
		scenario, err := env.loadScenario(args, overrides)
		if err != nil {
			return err
		}
		problem, err := fit.NewProblem(scenario)
		if err != nil {
			return badInput(fmt.Errorf("%s: %w", args[0], err))
		}
		outcome, err := problem.Solve(ctx, func(ctx context.Context, trial *scenarios.Scenario, positions []int) (*results.Results, error) {
			runner, err := env.runner(trial, work)
			if err != nil {
				return nil, err
			}
			found, err := runner.Run(ctx, trial, positions)
			if err != nil {
				return nil, err
			}
			return found, failures(found, nil)
		})
		if err != nil {
			return err
		}
		if _, err := io.WriteString(env.stdout, outcome.Scenario.Text()); err != nil {
			return err
		}
		if !*work.quiet {
			env.describeFit(outcome)
		}
		env.warn(outcome.Warnings...)
		env.warnAbout(report.Warnings(outcome.Results))
		return nil
	}
}

func (env *environment) describeFit(outcome *fit.Outcome) {
	env.note("fitted in %s:", results.Count(outcome.Simulations, "simulation"))
	for _, key := range outcome.Scenario.Fit {
		env.note("  %s = %s", key, outcome.Values[key])
	}
	r := outcome.Results
	for i, p := range r.Points {
		env.note("  %s: measured %.0f, simulated %.0f %s, error %s",
			report.Printable(r.Label(&r.Points[i])), p.Measured.Throughput, p.Throughput, r.Unit, report.Gain(p.Throughput/p.Measured.Throughput))
	}
}
