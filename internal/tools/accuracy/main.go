// Accuracy regenerates the documentation's simulated tables and plots, and the pages
// that say how far bufsim can be trusted. It is for maintainers, and promises users nothing.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/scenarios"
)

const (
	command = "go run ./internal/tools/accuracy"
	usage   = "usage: " + command + ` TASK

  figures [SCENARIO...]        redo docs/reference/figures, the scorecards, the plots and tables of docs/how-to/examples
                               and the README's table, or only these scenarios' parts
  sensitivity [CONCLUSION...]  redo docs/reference/figures/sensitivity.md, or only print these conclusions
  coverage                     redo docs/reference/figures/coverage.md
  constants                    redo docs/reference/constants.md`
)

// project is a checkout, and the means to simulate its scenarios.
type project struct {
	root           string
	model          experiment.Model
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := project{".", experiment.NewModel(), os.Stdout, os.Stderr}.run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (p project) run(ctx context.Context, args []string) error {
	if _, err := os.Stat(p.path("docs")); err != nil {
		return fmt.Errorf("run this from the top of the checkout: %w", err)
	}
	switch {
	case len(args) > 0 && args[0] == "figures":
		return p.figures(ctx, args[1:])
	case len(args) > 0 && args[0] == "sensitivity":
		return p.sensitivity(ctx, args[1:])
	case len(args) == 1 && args[0] == "coverage":
		return p.coverage(ctx)
	case len(args) == 1 && args[0] == "constants":
		page, err := constantsPage(os.DirFS(p.root))
		if err != nil {
			return err
		}
		return p.write(constantsFile, page)
	}
	return errors.New(usage)
}

func (p project) path(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

func (p project) write(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(p.path(name)), 0o777); err != nil {
		return err
	}
	return experiment.WriteWhole(p.path(name), data)
}

// jobs returns how many of points to simulate at once: one on each core, if memory allows.
func (p project) jobs(points []scenarios.Point) (int, error) {
	budget, err := p.model.Budget(points, runtime.GOMAXPROCS(0))
	return budget.Jobs, err
}
