package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
)

// WriteSearch prints what a search found.
func WriteSearch(w io.Writer, format Format, found *results.Search) error {
	s := searchView{found, found.Results(found.Points)}
	switch format {
	case JSON:
		return WriteJSON(w, found)
	case CSV:
		return s.csv().Write(w, CSV)
	}
	d := document{format: format}
	d.heading(1, cmp.Or(s.Title, s.Name))
	d.paragraph(setupLine(s.all))
	d.paragraph(s.question() + " " + s.effort())
	if s.Best == nil {
		d.paragraph(NoBest(found))
	}
	d.terms(s.answers())
	shown := s.shown()
	d.table(s.table(shown))
	if left := len(s.Points) - len(shown); left > 0 {
		d.paragraph(fmt.Sprintf("The table leaves out %s; --format csv has them all.", results.Count(left, "simulated point")))
	}
	d.terms(s.notes(shown))
	return d.write(w)
}

// NoBest says why a search has no best point.
func NoBest(s *results.Search) string {
	if s.Closest == nil {
		return "No point finished a transaction, so none is best."
	}
	return fmt.Sprintf("No point that was simulated has a p99 of %s ms or less; the lowest is %s ms.",
		inFull(s.MaxP99MS), Number(s.Closest.LatencyMS.P99))
}

type searchView struct {
	*results.Search
	all *results.Results // the same points
}

// question says what is compared with what.
func (s searchView) question() string {
	var choices, narrowing []string
	for _, key := range varying(s.all) {
		things := cmp.Or(map[string]string{byVariant: "variants", byClients: "client counts"}[key.name], "values of "+key.name)
		choices = append(choices, fmt.Sprint(len(key.values), " ", things))
	}
	text := "Sought: the highest throughput"
	if s.MaxP99MS > 0 {
		text += " with a p99 of " + inFull(s.MaxP99MS) + " ms or less"
	}
	text += ", among " + strings.Join(choices, " by ")
	if len(s.Grid.Variants) > 1 {
		narrowing = append(narrowing, "--variant")
	}
	if len(s.Grid.Clients) > 1 {
		narrowing = append(narrowing, "--clients")
	} else {
		text += ", at " + results.Count(s.Grid.Clients[0], "client")
	}
	if len(narrowing) > 0 {
		text += ". They all compete with each other; use " + strings.Join(narrowing, " or ") + " to search within one"
	}
	return text + "."
}

func (s searchView) effort() string {
	c := s.Counts
	text := fmt.Sprintf("Simulated: %d of %s, %d of them in full.", c.Simulated, results.Count(c.Points, "point"), c.InFull)
	if c.Impossible > 0 {
		text += fmt.Sprintf(" Impossible: %d.", c.Impossible)
	}
	if failed := len(s.all.Failures()); failed > 0 {
		text += fmt.Sprintf(" Failed: %d.", failed)
	}
	return text
}

func (s searchView) answers() (terms [][2]string) {
	at := func(p *results.Tried) string {
		var settings []string
		for _, key := range varying(s.all) {
			settings = append(settings, key.name+"="+key.of(&p.Point))
		}
		return fmt.Sprintf("%s %s at %s", Number(p.Throughput), s.Unit, strings.Join(settings, ", "))
	}
	if s.Closest != nil {
		return [][2]string{{"closest", at(s.Closest)}}
	}
	if s.Best == nil {
		return nil
	}
	terms = [][2]string{{"best", at(s.Best)}}
	if s.Cheapest != s.Best {
		terms = append(terms, [2]string{"cheapest", at(s.Cheapest)})
	} else if s.PoolsDiffer {
		terms = append(terms, [2]string{"cheapest", "the same: no smaller pool was found within " + s.within()})
	}
	return terms
}

func (s searchView) within() string { return fmt.Sprintf("%.4g%%", 100*s.Within) }

// shown returns a screenful: the leading points, and any other that has had a full run.
func (s searchView) shown() (shown []*results.Tried) {
	const leading = 20
	for i, p := range s.Points {
		if i < leading || p.Run == results.FullRun && p.Standing != results.Failed {
			shown = append(shown, p)
		}
	}
	return shown
}

func (s searchView) table(points []*results.Tried) Table {
	var t Table
	keys := varying(s.all)
	for _, key := range keys {
		t.Columns = append(t.Columns, Column{key.shortName(), key.name != byVariant})
	}
	t.Columns = append(t.Columns, []Column{
		{"standing", false}, {"run", false}, {s.Unit, true}, {"+/-", true}, {"vs best", true}, {"p99 ms", true}, {"limited by", false},
	}...)
	for _, tried := range points {
		p, against := &tried.Point, ""
		var row []string
		for _, key := range keys {
			row = append(row, key.of(p))
		}
		row = append(row, string(tried.Standing), string(tried.Run))
		if tried.AgainstBest != nil && tried != s.Best {
			against = Gain(tried.AgainstBest.Ratio)
		}
		if !p.Failed() {
			row = append(row, throughputCell(p), intervalCell(p), against, Number(p.LatencyMS.P99), limitCell(p))
		}
		t.Rows = append(t.Rows, append(row, make([]string, len(t.Columns)-len(row))...))
	}
	return withoutEmptyColumns(t)[0]
}

func (s searchView) notes(shown []*results.Tried) (notes [][2]string) {
	add := func(term, meaning string, applies func(p *results.Tried) bool) {
		if slices.ContainsFunc(shown, applies) {
			notes = append(notes, [2]string{term, meaning})
		}
	}
	add(string(results.Cheapest), "the smallest pool within "+s.within()+" of the best", func(p *results.Tried) bool { return p.Standing == results.Cheapest })
	tied := "within " + s.within() + " of the best, or noise could explain the gap"
	if s.Counts.Simulated+s.Counts.Impossible < s.Counts.Points {
		tied += "; points that were not simulated may be as good"
	}
	add(string(results.Tied), tied, func(p *results.Tried) bool { return p.Standing == results.Tied })
	add(string(results.FullRun), "the figures are those of bufsim run", func(p *results.Tried) bool { return p.Run == results.FullRun })
	add(string(results.ShortRun), "dropped after a run about a tenth as long", func(p *results.Tried) bool { return p.Run == results.ShortRun })
	add("+/-", "the simulation's own noise, as a 95% interval", func(p *results.Tried) bool { return !p.Failed() })
	add(unsettled, "did not settle", func(p *results.Tried) bool {
		return !p.Failed() && strings.HasPrefix(intervalCell(&p.Point), unsettled)
	})
	add(twoStates, "the mean of two stable states", func(p *results.Tried) bool { return !p.Failed() && p.States != nil })
	return notes
}

// csv has a run's columns, but the changes are against the best.
func (s searchView) csv() Table {
	r := s.Results(s.Points)
	for i, p := range s.Points {
		r.Points[i].Change = p.AgainstBest
	}
	t := csvTable(r)
	t.Columns = slices.Insert(t.Columns, 0, Column{Title: "standing"}, Column{Title: "run"})
	for i, p := range s.Points {
		t.Rows[i] = slices.Insert(t.Rows[i], 0, string(p.Standing), string(p.Run))
	}
	return t
}
