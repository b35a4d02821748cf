// Package bufsim simulates PostgreSQL's buffer manager on many-core machines.
//
// [Load] and [Run] do from Go what bufsim run does from a shell. To try a replacement
// policy of your own without a fork, call [RegisterPolicy] and then [Main]: contrib/own-policy does that.
package bufsim

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/bufsim/bufsim/internal/cli"
	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/scenarios"
)

// Main runs the bufsim command on the program's arguments, and exits.
func Main() { cli.Main() }

// RegisterPolicy adds a replacement policy, which scenarios and every command can then name.
// Call it before anything else here. It panics if the design is incomplete or its name is taken.
func RegisterPolicy(design policies.Design) { policies.Register(design) }

// Scenario is a checked experiment.
type Scenario struct {
	// Warnings are about settings that are harmless but have no effect.
	Warnings []string

	checked *scenarios.Scenario
}

// Load reads a scenario from a file or, if there is none, the bundled one of that name. Each
// further argument is a key=value, as --set takes it. The error has a line for each mistake.
func Load(nameOrPath string, set ...string) (*Scenario, error) {
	s, err := scenarios.Load(nameOrPath, scenarios.Overrides{Set: set})
	if err != nil {
		return nil, err
	}
	return &Scenario{Warnings: s.Warnings, checked: s}, nil
}

// Run simulates every point, on all CPUs as far as memory allows. It writes no files.
// If some points fail it returns an error that names them, and the results too.
func Run(ctx context.Context, s *Scenario) (*Results, error) {
	if s == nil || s.checked == nil {
		return nil, errors.New("bufsim.Run needs a scenario from bufsim.Load")
	}
	model := experiment.NewModel()
	budget, err := model.Budget(s.checked.Points, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	found, err := experiment.Runner{Model: model, Jobs: budget.Jobs}.RunAll(ctx, s.checked)
	if err != nil {
		return nil, err
	}
	r, err := publicResults(found)
	for _, i := range found.Failures() {
		err = errors.Join(err, fmt.Errorf("%s: %s", found.Label(&found.Points[i]), found.Points[i].Error))
	}
	return r, err
}
