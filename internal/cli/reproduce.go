package cli

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
	"github.com/bufsim/bufsim/scenarios"
)

var reproduceCommand = command{
	name:      "reproduce",
	arguments: "[SCENARIO...]",
	summary:   "Score the simulation against measured figures; all bundled mails by default",
	details: `
		Each measured point is fitted, in the calibration of the presets, or predicted. Each variant's
		change agrees or disagrees with the measured one; is missed, or both level, if the simulation finds
		no change; or is in noise, if the measured runs overlap. A miss does not change the exit status.`,
	examples: `
		bufsim reproduce
		# The mails and every published curve, or a part of each kind
		bufsim reproduce --all
		bufsim reproduce --quick
		bufsim reproduce lockless-clock-2014 mine.toml --format markdown
		# Does a direction hold with other random streams?
		bufsim reproduce relation-lists-2020 --seed 2`,
	define: defineReproduce,
}

const scorecardStem = "scorecard"

//go:embed reproduce_quick.toml
var quickText string

func quickCurves() ([]string, error) {
	var file struct{ Curves []string }
	_, err := toml.Decode(quickText, &file)
	return file.Curves, err
}

func defineReproduce(flags *pflag.FlagSet) action {
	overrides, work, format := overrideFlags(flags), workFlags(flags), formatFlag(flags)
	out := flags.String("out", defaultFolder("reproduce"), "`folder` for the scorecard, and each experiment's results and plot")
	all := flags.Bool("all", false, "score the bundled curves as well as the mails")
	quick := flags.Bool("quick", false, "score a few curves that stand for the rest")
	return func(ctx context.Context, env *environment, args []string) error {
		switch {
		case *all && *quick, (*all || *quick) && len(args) > 0:
			return badInput(errors.New("give only one of --all, --quick and a list of scenarios"))
		case *all:
			args = append(bundledMails(), catalogNames("curve", "")...)
		case *quick:
			var err error
			if args, err = quickCurves(); err != nil {
				return err
			}
		case len(args) == 0:
			args = bundledMails()
		}
		trials, err := env.planTrials(args, overrides, work)
		if err != nil {
			return err
		}
		if err := env.protectFromReproduce(args, *out, trials); err != nil {
			return err
		}
		folder, err := experiment.OpenFolder(*out)
		if err != nil {
			return badInput(err)
		}
		defer folder.Close()
		saved, err := folder.SavedPoints()
		if err != nil {
			return err
		}

		var found []*results.Results
		var failed []error
		for _, t := range trials {
			t.runner.Saved = saved
			r, err := t.run(ctx, folder)
			if err != nil {
				env.noteSavedPoints(folder)
				return err
			}
			found = append(found, r)
			failed = append(failed, failures(r, repeatCommand(t.argument, overrides, folder.Path)))
		}
		card := report.Score(found)
		filesErr := writeScorecard(folder, card)
		if err := errors.Join(card.Write(env.stdout, *format), filesErr); err != nil {
			return err
		}
		for _, r := range found {
			for _, warning := range report.Warnings(r) {
				env.warn(r.Name + ": " + warning)
			}
		}
		if !*work.quiet {
			env.note("wrote the scorecard, and each experiment's results and plot, to %s", folder.Path)
		}
		saved.DiscardOtherPrograms()
		return errors.Join(failed...)
	}
}

// bundledMails names the bundled scenarios that have measured figures. It keeps
// any that does not load, so that the mistake is shown.
func bundledMails() []string {
	return slices.DeleteFunc(catalogNames("scenario", ""), func(name string) bool {
		s, err := scenarios.Load(name, scenarios.Overrides{})
		return err == nil && !experiment.IsMeasured(s)
	})
}

// trial is a scenario to score. All its points are simulated, so that its plot has whole curves.
type trial struct {
	argument string
	stem     string // of its files
	scenario *scenarios.Scenario
	runner   experiment.Runner
}

// planTrials checks every scenario before any is simulated.
func (env *environment) planTrials(args []string, overrides *scenarios.Overrides, work workOptions) ([]*trial, error) {
	var trials []*trial
	var mistakes []error
	taken := map[string]bool{scorecardStem: true}
	for _, argument := range args {
		scenario, err := env.loadScenario([]string{argument}, overrides)
		if err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		t := &trial{argument: argument, stem: report.FileName(scenario.Name), scenario: scenario}
		for taken[t.stem] {
			t.stem += "_"
		}
		taken[t.stem] = true
		if !experiment.IsMeasured(scenario) {
			err = fmt.Errorf("%s: none of its points has a [[measured]] figure to score against", argument)
		} else {
			t.runner, err = env.runner(t.scenario, work)
		}
		trials, mistakes = append(trials, t), append(mistakes, err)
	}
	return trials, badInput(errors.Join(mistakes...))
}

func (t *trial) run(ctx context.Context, folder *experiment.Folder) (r *results.Results, err error) {
	if r, err = t.runner.RunAll(ctx, t.scenario); err != nil {
		return nil, err
	}
	view, err := report.NewView(r, "")
	if err != nil {
		return nil, err
	}
	if err := writeAs(folder, t.stem+".json", view, report.JSON); err != nil {
		return nil, err
	}
	return r, writeChart(folder, t.stem, view.ThroughputChart(), plots.SVG, plots.PNG)
}

func writeScorecard(folder *experiment.Folder, card *report.Scorecard) error {
	return errors.Join(
		writeAs(folder, scorecardStem+".json", card, report.JSON),
		writeAs(folder, scorecardStem+".csv", card, report.CSV),
		writeAs(folder, scorecardStem+".md", card, report.Markdown),
		writeChart(folder, scorecardStem, card.Chart(), plots.SVG, plots.PNG))
}
