package cli

import (
	"fmt"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

// progress is what a terminal shows while points are simulated. Jobs take turns to draw it.
type progress struct {
	mutex sync.Mutex
	bar   *progressbar.ProgressBar // nil if there is no terminal
}

// progressBar returns the function that moves the bar one step. Only a terminal gets a bar.
func (env *environment) progressBar(label string, steps int) (advance func()) {
	if !env.onTerminal || steps == 0 {
		return func() {}
	}
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(env.stderr),
		progressbar.OptionSetDescription(report.Printable(label)),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())
	env.progress.bar = bar
	return func() {
		env.progress.mutex.Lock()
		defer env.progress.mutex.Unlock()
		_ = bar.Add(1) // a bar that cannot be drawn is no reason to stop
	}
}

// showFinished puts a point's row in the place of the bar, whose next step draws it again underneath.
func (env *environment) showFinished(r *results.Results, p *results.Point) {
	env.progress.mutex.Lock()
	defer env.progress.mutex.Unlock()
	if bar := env.progress.bar; bar != nil {
		_ = bar.Clear()
		fmt.Fprintln(env.stderr, report.EarlyRow(r, p))
	}
}
