package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
)

// The lines of the page between which its tables stand.
const (
	tablesStart = "<!-- go run ./internal/tools/truth page writes these tables -->\n"
	tablesEnd   = "<!-- end of the tables -->\n"
)

func writePage(ctx context.Context, folder, page string) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(text), tablesStart)
	_, after, marked := strings.Cut(rest, tablesEnd)
	if !marked {
		return fmt.Errorf("%s needs these lines around its tables:\n%s%s", page, tablesStart, tablesEnd)
	}
	cases, err := loadCases(folder, nil)
	if err != nil {
		return err
	}
	var s summary
	for _, e := range cases {
		for _, release := range e.Releases {
			lines, err := e.lines(ctx, release)
			if err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			s.add(e.name, release, lines)
		}
	}
	tables, err := s.markdown()
	if err != nil {
		return err
	}
	return os.WriteFile(page, []byte(before+tablesStart+"\n"+tables+"\n"+tablesEnd+after), 0o644)
}

// summary has a row for each case and release, and one for each miss.
type summary struct {
	counts        int
	cases, misses [][]string
}

func (s *summary) add(name string, release int, lines []line) {
	cells := func(l line) []string {
		return []string{l.name, fmt.Sprintf("%.4g", l.real), fmt.Sprintf("%.4g", l.simulated), l.offBy()}
	}
	counts, misses, worst, furthest := 0, 0, make([]string, 4), -1.0
	for _, l := range lines {
		if l.unheld {
			continue
		}
		if counts++; l.missed {
			misses++
			s.misses = append(s.misses, append(append([]string{name, fmt.Sprint(release)}, cells(l)...), strings.TrimPrefix(l.remark, knownMiss)))
		} else if off := math.Abs(l.simulated/l.real - 1); l.real != 0 && off > furthest {
			worst, furthest = cells(l), off
		}
	}
	s.counts += counts
	s.cases = append(s.cases, append([]string{name, fmt.Sprint(release), fmt.Sprintf("%d of %d", counts-misses, counts)}, worst...))
}

func (s *summary) markdown() (string, error) {
	words := func(title string) report.Column { return report.Column{Title: title} }
	number := func(title string) report.Column { return report.Column{Title: title, Numeric: true} }
	cases := report.Table{Rows: s.cases, Columns: []report.Column{
		words("Case"), number("Release"), number("Agree"), words("Furthest of those"), number("Real"), number("Simulated"), number("Off by"),
	}}
	misses := report.Table{Rows: s.misses, Columns: []report.Column{
		words("Case"), number("Release"), words("Count"), number("Real"), number("Simulated"), number("Off by"), words("Cause"),
	}}
	var text strings.Builder
	fmt.Fprintf(&text, "%d of %d counts agree.\n\n", s.counts-len(s.misses), s.counts)
	if err := cases.Write(&text, report.Markdown); err != nil || len(s.misses) == 0 {
		return text.String(), err
	}
	text.WriteString("\nThese miss:\n\n")
	err := misses.Write(&text, report.Markdown)
	return text.String(), err
}
