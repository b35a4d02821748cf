package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

const sensitivityFile = figuresFolder + "sensitivity.md"

// trial is one simulation. Conclusions that need the same one share it.
type trial struct {
	series string // all but clients and moved constants, so its trials mostly share a warm state
	detail string
	point  scenarios.Point
	result results.Point
}

// comparison is the trials of a conclusion's two sides.
type comparison [2]*trial

func (c comparison) change() *results.Change { return results.Compare(&c[0].result, &c[1].result) }

// finding is the comparisons that try one conclusion.
type finding struct {
	conclusion
	bySeed  []comparison
	byGroup [][2]comparison // moved down, and up
}

// plan is a study's findings and the trials that they need.
type plan struct {
	*study
	findings []finding
	trials   []*trial
}

// sensitivity leaves the page alone when it runs only some conclusions.
func (p project) sensitivity(ctx context.Context, only []string) error {
	s, err := parseStudy(studyText)
	if err == nil && len(only) > 0 {
		err = s.keep(only)
	}
	if err != nil {
		return err
	}
	work, err := newPlan(s)
	if err != nil {
		return err
	}
	if err := p.simulate(ctx, work.trials); err != nil {
		return err
	}
	sections := work.sections()
	problems := []error{report.WriteSections(p.stdout, report.Text, sections)}
	if len(only) == 0 {
		var page bytes.Buffer
		problems = append(problems, report.WriteSections(&page, report.Markdown, sections), p.write(sensitivityFile, page.Bytes()))
	}
	for _, t := range work.trials {
		if t.result.Failed() {
			problems = append(problems, fmt.Errorf("%s %s: %s", t.series, t.detail, t.result.Error))
		}
	}
	return errors.Join(problems...)
}

// newPlan loads every point before any is simulated, so that a mistake shows at once.
func newPlan(s *study) (*plan, error) {
	p := &plan{study: s}
	for _, c := range s.Conclusions {
		var first error
		compare := func(seed int64, g group, factor float64) (pair comparison) {
			for i, at := range []side{c.From, c.To} {
				t, err := p.trial(c, at, seed, g, factor)
				pair[i], first = t, cmp.Or(first, err)
			}
			return pair
		}
		f := finding{conclusion: c}
		for _, seed := range s.Seeds {
			f.bySeed = append(f.bySeed, compare(seed, group{}, 1))
		}
		for _, name := range c.Groups {
			f.byGroup = append(f.byGroup, [2]comparison{compare(s.Seeds[0], s.Groups[name], 1-s.Move), compare(s.Seeds[0], s.Groups[name], 1+s.Move)})
		}
		if first != nil {
			return nil, fmt.Errorf("study.toml: %s: %w", c.Name, first)
		}
		p.findings = append(p.findings, f)
	}
	// The simulator keeps only the last few warm states.
	slices.SortStableFunc(p.trials, func(a, b *trial) int { return cmp.Compare(a.series, b.series) })
	return p, nil
}

func (p *plan) trial(c conclusion, at side, seed int64, g group, factor float64) (*trial, error) {
	bundled, err := p.point(c, at, seed, nil)
	if err != nil {
		return nil, err
	}
	moved, err := g.moved(bundled.Point, factor)
	if err != nil {
		return nil, err
	}
	t := &trial{
		series: strings.Join(slices.Concat([]string{c.Scenario, fmt.Sprint("seed=", seed)}, c.Set, at.Set, []string{at.Variant}), " "),
		detail: strings.Join(append([]string{fmt.Sprint("clients=", bundled.Clients)}, moved...), " "),
	}
	if i := slices.IndexFunc(p.trials, func(other *trial) bool { return other.series == t.series && other.detail == t.detail }); i >= 0 {
		return p.trials[i], nil
	}
	p.trials = append(p.trials, t)
	t.point, err = p.point(c, at, seed, moved)
	return t, err
}

// simulate goes on past a trial that fails, which keeps its error.
func (p project) simulate(ctx context.Context, trials []*trial) error {
	var points []scenarios.Point
	for _, t := range trials {
		points = append(points, t.point)
	}
	jobs, err := p.jobs(points)
	if err != nil {
		return err
	}
	var printing sync.Mutex
	return experiment.InParallel(ctx, jobs, len(trials), func(ctx context.Context, i int) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t := trials[i]
		if figures, err := p.model.Measure(ctx, t.point.Point); err != nil {
			t.result.Error = err.Error()
		} else {
			t.result.Figures = &figures
		}
		if i+1 == len(trials) || trials[i+1].series != t.series {
			printing.Lock()
			defer printing.Unlock()
			fmt.Fprintf(p.stderr, "%d of %d: %s\n", i+1, len(trials), t.series)
		}
		return ctx.Err()
	})
}
