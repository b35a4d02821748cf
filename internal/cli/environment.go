package cli

import (
	"fmt"
	"io"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

// environment is what a command reaches outside itself; tests supply their own.
type environment struct {
	stdout, stderr io.Writer
	model          experiment.Model
	onTerminal     bool // standard error is one
	progress       progress
}

func (env *environment) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(env.stderr, "warning:", warning)
	}
}

func (env *environment) note(format string, args ...any) {
	fmt.Fprintf(env.stderr, format+"\n", args...)
}

// warnAbout prints the points' warnings, up to a screenful.
func (env *environment) warnAbout(warnings []string) {
	const most = 20
	if len(warnings) > most {
		warnings = append(warnings[:most], fmt.Sprintf("%d more are in the results", len(warnings)-most))
	}
	env.warn(warnings...)
}

// loadScenario reads the scenario that is a command's only argument, and prints its warnings.
func (env *environment) loadScenario(args []string, o *scenarios.Overrides) (*scenarios.Scenario, error) {
	if len(args) != 1 {
		return nil, badInput(fmt.Errorf("name one scenario, not %d: a file, or one of those in bufsim list", len(args)))
	}
	scenario, err := scenarios.Load(args[0], *o)
	if err != nil {
		return nil, badInput(err)
	}
	env.warn(scenario.Warnings...)
	return scenario, env.protect(args)
}
