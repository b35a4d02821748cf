package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/search"
)

var searchCommand = command{
	name:      "search",
	arguments: "SCENARIO",
	summary:   "Find the best settings in a sweep, and the cheapest that are as good, without running all of it",
	details: `
		Every combination of swept values, variants and client counts competes with every other. A short run
		has a tenth of run.min_transactions and run.max_steps; the best and the cheapest always come from
		full runs. It writes no files, and exits with 0 even if no point meets --max-p99.`,
	examples: `
		bufsim search partitions
		# The smallest pool that is within 5% of the best
		bufsim search mine.toml --clients 64 --set 'postgres.shared_buffers=[1GB,2GB,4GB,8GB,16GB]' --within 5%
		# The most throughput at which 99 transactions in 100 take 2 ms or less
		bufsim search mine.toml --max-p99 2ms --format json`,
	define: defineSearch,
}

func defineSearch(flags *pflag.FlagSet) action {
	goal, overrides, work, format := goalFlags(flags), overrideFlags(flags), workFlags(flags), formatFlag(flags)
	return func(ctx context.Context, env *environment, args []string) error {
		scenario, err := env.loadScenario(args, overrides)
		if err != nil {
			return err
		}
		s, err := search.New(scenario, *goal)
		if err != nil {
			return badInput(fmt.Errorf("%s: %w", args[0], err))
		}
		runner, err := env.runner(scenario, work)
		if err != nil {
			return err
		}
		if runner.Progress != nil {
			rounds := 0 // how many there will be is not known, so each has a bar of its own
			runner.Progress = func(_, points int) func() {
				rounds++
				return env.progressBar(fmt.Sprintf("%s, round %d", scenario.Name, rounds), points)
			}
		}
		found, err := s.Run(ctx, runner)
		if err != nil {
			return err
		}
		if err := report.WriteSearch(env.stdout, *format, found); err != nil {
			return err
		}
		if found.Best == nil && (*format == report.CSV || *format == report.JSON) { // the others say so themselves
			env.warn(report.NoBest(found))
		}
		env.warnAbout(report.Warnings(found.FullRuns()))
		return failures(found.Results(found.Points), repeatCommand(args[0], overrides, defaultFolder(scenario.Name)))
	}
}

func goalFlags(flags *pflag.FlagSet) *search.Goal {
	goal := &search.Goal{Within: search.DefaultWithin}
	flags.Func("max-p99", "count only points whose 99th percentile latency is at most this `time`, as 2ms", func(text string) (err error) {
		if goal.MaxP99, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", ""))); err != nil || goal.MaxP99 <= 0 {
			return errors.New("write a time above zero with its unit, as 2ms or 500us")
		}
		return nil
	})
	usage := fmt.Sprintf("take points within this `percentage` of the best for as good as it (default %v%%)", 100*search.DefaultWithin)
	flags.Func("within", usage, func(text string) error {
		// The sign is required because 0.5 could mean a half, or half a percent.
		number, hasSign := strings.CutSuffix(text, "%")
		percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if inRange := percent >= 0 && percent < 100; !hasSign || err != nil || !inRange {
			return errors.New("write a percentage below 100 with its sign, as 5%")
		}
		goal.Within = percent / 100
		return nil
	})
	return goal
}
