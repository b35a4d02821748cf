package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/probe"
)

var probeCommand = command{
	name:    "probe",
	summary: "Measure this Linux host, and print a [machine] table for it",
	details: `
		It needs no privileges. It uses about 1 GB of memory, or up to 2.5 GB beside very large caches, and
		a nameless file in $TMPDIR. However slow the host, it stops 25 seconds after --duration. Each value
		is the median of nine rounds, and is borrowed from a preset if they spread by over 40%.`,
	examples: `
		bufsim probe > mine.toml
		# For a scenario that has no [machine] yet
		bufsim probe >> patch.toml
		# Only the CPUs that the server runs on
		taskset -c 0-47 bufsim probe`,
	define: defineProbe,
}

func defineProbe(flags *pflag.FlagSet) action {
	duration := flags.Duration("duration", probe.DefaultDuration, "`time` to measure for; longer is steadier on a busy host")
	quiet := quietFlag(flags)
	return func(ctx context.Context, env *environment, args []string) error {
		switch {
		case len(args) > 0:
			return badInput(fmt.Errorf("probe takes no argument such as %q; it prints its table, so send that to a file with >", args[0]))
		case *duration < probe.ShortestDuration || *duration > time.Hour:
			return badInput(fmt.Errorf("--duration must be from %s to 1h", probe.ShortestDuration))
		}
		host, err := probe.ThisHost()
		if err != nil {
			return err
		}
		advance := func() {}
		if !*quiet {
			advance = env.progressBar("probe", probe.Rounds)
		}
		result, err := host.Run(ctx, *duration, advance)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(env.stdout, result.TOML); err != nil {
			return err
		}
		env.warn(result.Warnings...)
		return nil
	}
}
