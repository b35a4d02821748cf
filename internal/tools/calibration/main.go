// Calibration fits the constants of the machines and kernels that nobody has measured, and
// shows what each mechanism is worth. It is for maintainers, and promises users nothing.
//
// One round of "fit" moves the constants of constants.toml within their bounds:
//
//   - It simulates the lock curves' fitted points, and those that say calibration = true, in short runs for 11 sets of constants near
//     the present ones. Each scenario's CPU cost is fitted again for each set.
//   - It fits a plane to each point's error, and finds the best constants on the planes. The loss grows only with the logarithm of a
//     large error, so a curve that lacks a mechanism cannot drag them far.
//   - It simulates that step and half of it, and gives each preset the constants that did best in any simulation, if they also beat
//     its present ones in full runs.
//   - It fits the planes again with each machine left out, simulates that machine, and fits range90 to those errors.
//   - It tries rival sets, with random weights for the curves and with the costs of cache lines at their bounds. Those that do nearly
//     as well as the best go into scenarios/ensemble.csv.
//
// The search is local and its start was chosen by hand, so the presets are a good set and not the best possible.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/spf13/pflag"
)

const (
	command = "go run ./internal/tools/calibration"
	usage   = "usage: " + command + ` [FLAGS] TASK

  fit          fit the constants of constants.toml, write them to the presets, and fit the scenarios' own values again;
               without --only or --move, also do the next task
  doubts       fit with each machine left out, do the next task, and keep the sets that fit nearly as well; the presets stay
  ranges       fit range90 to the stored errors of the machines that were left out
  scenarios    fit only the scenarios' own values again
  score        print each point's error, from short runs
  mechanisms   score with each mechanism switched off`
)

// project is a checkout, and the means to simulate its scenarios.
type project struct {
	root   string
	model  experiment.Model
	stdout io.Writer

	only   *regexp.Regexp // of the points to use
	move   string         // the one preset to fit, or all
	set    []string
	search search
	// inFull runs points as bufsim run does, and not briefly.
	inFull bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := project{root: ".", model: experiment.NewModel(), stdout: os.Stdout}.run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (p project) run(ctx context.Context, args []string) (err error) {
	flags := pflag.NewFlagSet(command, pflag.ContinueOnError)
	only := flags.String("only", "", "use only the points whose scenario, variant and clients, as in \"i5-star10 HEAD 8\", match this `regexp`")
	flags.StringArrayVar(&p.set, "set", nil, "change a setting in every scenario, as `key=value`")
	flags.StringVar(&p.move, "move", "", "fit only the constants of this `preset`, to the curves that they reach")
	flags.IntVar(&p.search.rounds, "rounds", 1, "times that the fit samples around its best constants")
	flags.IntVar(&p.search.samples, "samples", 11, "sets of constants in each round")
	flags.Float64Var(&p.search.radius, "radius", 0.1, "how far those lie from the best, as a share of each constant's range")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if p.search.rounds < 1 || p.search.samples < 1 {
		return errors.New("--rounds and --samples must be at least 1")
	}
	if p.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	if _, err := os.Stat(p.path("scenarios")); err != nil {
		return fmt.Errorf("run this from the top of the checkout: %w", err)
	}
	task := map[string]func(context.Context) error{
		"fit": p.fit, "doubts": p.doubts, "ranges": p.ranges, "scenarios": p.refitScenarios, "score": p.printScore, "mechanisms": p.mechanisms,
	}[strings.Join(flags.Args(), " ")]
	if task == nil {
		return errors.New(usage + "\n\n" + flags.FlagUsages())
	}
	return task(ctx)
}

func (p project) path(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

func (p project) write(name, text string) error {
	return experiment.WriteWhole(p.path(name), []byte(text))
}

// isWhole reports whether no flag has narrowed or changed the scenarios, so that results may go into the docs.
func (p project) isWhole() bool { return p.only.String() == "" && p.move == "" && len(p.set) == 0 }
