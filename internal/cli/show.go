package cli

import (
	"context"
	"io"

	"github.com/spf13/pflag"
)

var showCommand = command{
	name:      "show",
	arguments: "SCENARIO",
	summary:   "Print a scenario as commented TOML that runs as it is",
	examples: `
		# Start a scenario of your own from a bundled one
		bufsim show designs-x86 > mine.toml
		bufsim show designs-x86 --set machine.preset=epyc-96 --clients 1,96,192`,
	define: defineShow,
}

func defineShow(flags *pflag.FlagSet) action {
	overrides := overrideFlags(flags)
	return func(_ context.Context, env *environment, args []string) error {
		scenario, err := env.loadScenario(args, overrides)
		if err != nil {
			return err
		}
		_, err = io.WriteString(env.stdout, scenario.TOML())
		return err
	}
}
