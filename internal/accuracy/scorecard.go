package main

import (
	"bytes"
	"context"
	"errors"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

const (
	scorecardFile = "docs/scorecard.md"

	scorecardIntroduction = "# Scorecard\n\n" +
		"Every published figure against the simulated one, as `bufsim reproduce --format markdown` prints it.\n" +
		"`" + command + " figures` writes this page and [its plot](figures/scorecard.png).\n\n"
)

func (p project) writeScorecard(ctx context.Context, all []*scenarios.Scenario, rec record) error {
	card, err := rec.score(ctx, all)
	if err != nil || len(card.Points) == 0 {
		return err
	}
	page, err := scorecardPage(card)
	if err != nil {
		return err
	}
	return errors.Join(p.write(scorecardFile, page), p.draw(figuresFolder+"scorecard", card.Chart()))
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
