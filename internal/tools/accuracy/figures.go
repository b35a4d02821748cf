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
	"github.com/bufsim/bufsim/scenarios"
)

const figuresFolder = "docs/reference/figures/"

// figures redoes the named scenarios, or else all that the documentation shows.
func (p project) figures(ctx context.Context, names []string) error {
	all, err := allScenarios()
	if err != nil {
		return err
	}
	rec, err := p.readRecord()
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := find(all, name); err != nil {
			return err
		}
	}
	// A scenario that is no longer bundled leaves the record.
	maps.DeleteFunc(rec, func(name string, _ []recordedPoint) bool {
		_, err := find(all, name)
		return err != nil
	})
	var failures []error
	for _, s := range all {
		if slices.Contains(names, s.Name) || len(names) == 0 && isDocumented(s, rec) {
			failures = append(failures, p.redo(ctx, s, rec))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(append(failures, p.writeScorecards(ctx, all, rec), p.drawReleases(ctx, all, rec), p.writeExcerpts(ctx, all, rec))...)
}

// allScenarios returns the bundled scenarios, and then the variations on them.
func allScenarios() (all []*scenarios.Scenario, err error) {
	for _, entry := range scenarios.Catalog() {
		if entry.Kind != "scenario" && entry.Kind != "curve" {
			continue
		}
		s, err := scenarios.Load(entry.Name, scenarios.Overrides{})
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	for _, v := range variations {
		s, err := scenarios.Load(v.scenario, scenarios.Overrides{Set: []string{v.set}})
		if err != nil {
			return nil, err
		}
		s.Name = v.name
		all = append(all, s)
	}
	return all, nil
}

func find(all []*scenarios.Scenario, name string) (*scenarios.Scenario, error) {
	i := slices.IndexFunc(all, func(s *scenarios.Scenario) bool { return s.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("there is no bundled scenario %q; bufsim list names them", name)
	}
	return all[i], nil
}

func isDocumented(s *scenarios.Scenario, rec record) bool {
	return experiment.IsMeasured(s) || isExcerpted(s.Name) || rec[s.Name] != nil
}

func isCurve(name string) bool {
	return slices.ContainsFunc(scenarios.Catalog(), func(e scenarios.Entry) bool { return e.Kind == "curve" && e.Name == name })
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
	rec[s.Name] = recordedPoints(r)
	return errors.Join(p.writeRecord(rec), p.writeOwnFiles(r))
}

// writeOwnFiles writes an example's plot, or a mail's whole table and plot. The curves share a scorecard.
func (p project) writeOwnFiles(r *results.Results) error {
	if plot, isExample := examplePlots[r.Name]; isExample {
		return p.drawExample(r, plot)
	}
	if isCurve(r.Name) || slices.ContainsFunc(variations, func(v variation) bool { return v.name == r.Name }) {
		return nil
	}
	view, err := report.NewView(r, "")
	if err != nil {
		return err
	}
	var table bytes.Buffer
	if err := view.Write(&table, report.Markdown); err != nil {
		return err
	}
	return errors.Join(p.write(figuresFolder+r.Name+".md", table.Bytes()), p.draw(figuresFolder+r.Name, view.ThroughputChart()))
}
