package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

// scorecard is a page that scores the mails, or the curves.
type scorecard struct {
	stem, title, subject string
	ofCurves             bool
}

var scorecards = []scorecard{
	{"scorecard", "Scorecard", "Every figure of the mails against the simulated one, as `bufsim reproduce --format markdown` prints it.", false},
	{"curves", "Scorecard of the curves", "The published curves that `bufsim reproduce --all` adds to the mails.", true},
}

func (c scorecard) file() string { return "docs/reference/" + c.stem + ".md" }

func (c scorecard) covers(all []*scenarios.Scenario) []*scenarios.Scenario {
	return slices.DeleteFunc(slices.Clone(all), func(s *scenarios.Scenario) bool { return isCurve(s.Name) != c.ofCurves })
}

func (p project) writeScorecards(ctx context.Context, all []*scenarios.Scenario, rec record) error {
	for _, c := range scorecards {
		card, err := rec.score(ctx, c.covers(all))
		if err != nil {
			return err
		}
		if len(card.Points) == 0 {
			continue
		}
		page, err := c.page(card)
		if err = errors.Join(err, p.write(c.file(), page), p.draw(figuresFolder+c.stem, card.Chart())); err != nil {
			return err
		}
	}
	return nil
}

// score scores those of the scenarios that are both measured and recorded.
func (rec record) score(ctx context.Context, all []*scenarios.Scenario) (*report.Scorecard, error) {
	var found []*results.Results
	for _, s := range all {
		if !experiment.IsMeasured(s) || rec[s.Name] == nil {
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

func (c scorecard) page(card *report.Scorecard) ([]byte, error) {
	page := bytes.NewBufferString(fmt.Sprintf("# %s\n\n%s\n`%s figures` writes this page and [its plot](figures/%s.png).\n\n", c.title, c.subject, command, c.stem))
	err := card.Write(page, report.Markdown)
	return page.Bytes(), err
}
