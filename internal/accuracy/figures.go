package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
	"github.com/bufsim/bufsim/scenarios"
)

const (
	figuresFolder = "docs/figures/"
	scorecardFile = "docs/scorecard.md"

	scorecardIntroduction = "# Scorecard\n\n" +
		"Every published figure against the simulated one, as `bufsim reproduce --format markdown` prints it.\n" +
		"`" + command + " figures` writes this page and [its plot](figures/scorecard.png).\n\n"
)

// figures redoes the named scenarios, or else all that are measured or already in the record.
func (p project) figures(ctx context.Context, names []string) error {
	bundled, err := bundledScenarios()
	if err != nil {
		return err
	}
	rec, err := p.readRecord()
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(bundled, func(s *scenarios.Scenario) bool { return s.Name == name }) {
			return fmt.Errorf("there is no bundled scenario %q; bufsim list names them", name)
		}
	}
	// A scenario that is no longer bundled leaves the record.
	maps.DeleteFunc(rec, func(name string, _ []recordedPoint) bool {
		return !slices.ContainsFunc(bundled, func(s *scenarios.Scenario) bool { return s.Name == name })
	})
	var failures []error
	for _, s := range bundled {
		if slices.Contains(names, s.Name) || len(names) == 0 && (isMeasured(s) || rec[s.Name] != nil) {
			failures = append(failures, p.redo(ctx, s, rec))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(append(failures, p.writeScorecard(ctx, bundled, rec))...)
}

func bundledScenarios() (all []*scenarios.Scenario, err error) {
	for _, entry := range scenarios.Catalog() {
		if entry.Kind != "scenario" {
			continue
		}
		s, err := scenarios.Load(entry.Name, scenarios.Overrides{})
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func isMeasured(s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Points, func(p scenarios.Point) bool { return p.Measured != nil })
}

// redo simulates s and saves it at once, so that an interrupted run keeps the scenarios that it finished.
func (p project) redo(ctx context.Context, s *scenarios.Scenario, rec record) error {
	jobs, err := p.jobs(s.Points)
	if err != nil {
		return err
	}
	fmt.Fprintf(p.stderr, "%s: %s\n", s.Name, results.Count(len(s.Points), "point"))
	r, err := experiment.Runner{Model: p.model, Jobs: jobs}.RunAll(ctx, s)
	if err != nil {
		return err
	}
	if failed := r.Failures(); len(failed) > 0 {
		first := &r.Points[failed[0]]
		return fmt.Errorf("%s: %s failed, so its files are unchanged; at %s: %s", s.Name, results.Count(len(failed), "point"), r.Label(first), first.Error)
	}
	for _, warning := range report.Warnings(r) {
		fmt.Fprintf(p.stderr, "  warning: %s\n", warning)
	}
	view, err := report.NewView(r, "")
	if err != nil {
		return err
	}
	var table bytes.Buffer
	if err := view.Write(&table, report.Markdown); err != nil {
		return err
	}
	rec[s.Name] = recordedPoints(r)
	return errors.Join(p.writeRecord(rec), p.write(figuresFolder+s.Name+".md", table.Bytes()), p.draw(s.Name, view.ThroughputChart()))
}

func (p project) writeScorecard(ctx context.Context, bundled []*scenarios.Scenario, rec record) error {
	card, err := rec.score(ctx, bundled)
	if err != nil || len(card.Points) == 0 {
		return err
	}
	page, err := scorecardPage(card)
	if err != nil {
		return err
	}
	return errors.Join(p.write(scorecardFile, page), p.draw("scorecard", card.Chart()))
}

// score scores those of the scenarios that are both measured and recorded.
func (rec record) score(ctx context.Context, all []*scenarios.Scenario) (*report.Scorecard, error) {
	var found []*results.Results
	for _, s := range all {
		if !isMeasured(s) || rec[s.Name] == nil {
			continue
		}
		r, err := rec.recall(ctx, s)
		if err != nil {
			return nil, err
		}
		found = append(found, r)
	}
	return report.Score(found), nil
}

func scorecardPage(card *report.Scorecard) ([]byte, error) {
	page := bytes.NewBufferString(scorecardIntroduction)
	err := card.Write(page, report.Markdown)
	return page.Bytes(), err
}

func (p project) draw(name string, figure plots.Figure) error {
	image, err := figure.Render(plots.PNG)
	if err != nil {
		return err
	}
	if image, err = withPalette(image); err != nil {
		return err
	}
	return p.write(figuresFolder+name+".png", image)
}
