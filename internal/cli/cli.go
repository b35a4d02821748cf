// Package cli is the bufsim command.
//
// A sub-command is a file of its name here, and a line in commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/results"
)

// commands returns the sub-commands, in the order of the help.
func commands() []command {
	return []command{
		runCommand,
		searchCommand,
		listCommand,
		showCommand,
		checkCommand,
		plotCommand,
		reproduceCommand,
		calibrateCommand,
		explainCommand,
		mergeCommand,
		initCommand,
		probeCommand,
		replayCommand,
		lockCurvesCommand,
		soakCommand,
		completionCommand(),
	}
}

// command is one sub-command.
type command struct {
	name      string
	arguments string // as the usage line shows them
	summary   string
	details   string // for its help; may be empty
	examples  string // a shell command or a # comment on each line
	// define declares the command's flags, and returns what to do once they are parsed.
	define func(flags *pflag.FlagSet) action
}

// action does a command's work. It marks the user's mistakes with badInput.
type action func(ctx context.Context, env *environment, args []string) error

// Exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// Main runs the program's command line, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the program at once
	if os.Getenv("GOMEMLIMIT") == "" {
		// Otherwise Go lets finished points' garbage grow as large as the running ones.
		debug.SetMemoryLimit(int64(experiment.UsableMemory()))
	}
	env := &environment{stdout: os.Stdout, stderr: os.Stderr, model: experiment.NewModel(), onTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
	os.Exit(bufsim(ctx, env, os.Args[1:]))
}

// bufsim runs one command line and returns the exit status.
func bufsim(ctx context.Context, env *environment, args []string) int {
	err := dispatch(ctx, env, args)
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		fmt.Fprintln(env.stderr, "bufsim: interrupted")
		return exitInterrupted
	case errors.As(err, new(inputError)):
		// No prefix: editors jump to a line that starts with file:line.
		fmt.Fprintln(env.stderr, err)
		return exitBadInput
	}
	fmt.Fprintln(env.stderr, "bufsim:", err)
	return exitFailed
}

func dispatch(ctx context.Context, env *environment, args []string) error {
	if len(args) == 0 {
		return badInput(errors.New(overview()))
	}
	switch args[0] {
	case "help", "-h", "--help":
		return printHelp(env.stdout, args[1:])
	case "version", "--version":
		_, err := fmt.Fprintln(env.stdout, "bufsim", results.Version())
		return err
	}
	c, err := findCommand(args[0])
	if err != nil {
		return err
	}
	flags, act := c.flags()
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, pflag.ErrHelp):
		return printHelp(env.stdout, args[:1])
	case err != nil:
		return badInput(fmt.Errorf("%s; see bufsim %s --help", mistypedDSN.ReplaceAllString(err.Error(), "$1"), c.name))
	}
	return act(ctx, env, flags.Args())
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return flags, c.define(flags)
}

// inputError is a mistake in the command line or in a file that it names.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// badInput marks err, unless it is nil, for exit status 2.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}
