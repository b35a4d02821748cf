package explain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
)

// The tables leave out rows with less than this share of the backends' time, and any beyond so many. JSON has them.
const (
	shown    = 0.002
	mostRows = 8
)

// Write prints the explanation as Text, Markdown or JSON.
func (e *Explanation) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, e)
	}
	sections := []report.Section{{Heading: e.heading(), Paragraphs: append([]string{report.SetupLine(e.Version, e.Setup)}, e.Verdict...)}, e.timeSection()}
	for _, v := range e.Variants {
		for _, s := range []report.Section{v.whatIfSection(e.Unit), v.lockSection(), v.chainSection(), v.lineSection()} {
			if len(s.Table.Rows) > 0 {
				s.Level, s.Heading = 1, v.Name+": "+s.Heading
				sections = append(sections, s)
			}
		}
	}
	return report.WriteSections(w, format, sections)
}

func (e *Explanation) heading() string {
	parts := []string{cmp.Or(e.Title, e.Name)}
	for _, key := range slices.Sorted(maps.Keys(e.Where)) {
		parts = append(parts, key+"="+results.Spell(e.Where[key]))
	}
	return strings.Join(append(parts, results.Count(e.Clients, "client")), ", ")
}

// columns returns a column of text and then numeric ones.
func columns(first string, numeric ...string) []report.Column {
	all := []report.Column{{Title: first}}
	for _, title := range numeric {
		all = append(all, report.Column{Title: title, Numeric: true})
	}
	return all
}

func (v *Variant) shows(share float64) bool { return share >= shown*v.inServer() }

// timeSection has the variants side by side, and with two, what moved.
func (e *Explanation) timeSection() report.Section {
	largest := map[string]float64{}
	var titles []string
	for _, v := range e.Variants {
		titles = append(titles, v.Name, "µs")
		for event, share := range v.Time {
			if v.shows(share) {
				largest[event] = max(largest[event], share)
			}
		}
	}
	if removed, _, _ := e.mainMoves(); removed != nil {
		largest[removed.Event] = e.Variants[0].Time[removed.Event]
	}
	if e.Moved != nil {
		titles = append(titles, "moved")
	}
	table := report.Table{Columns: columns("wait event", titles...)}
	addRow := func(name string, shareOf func(*Variant) float64) {
		row, times := []string{name}, []float64{}
		for _, v := range e.Variants {
			times = append(times, v.microseconds(shareOf(v)))
			row = append(row, report.Percent(shareOf(v)), fmt.Sprintf("%.2f", times[len(times)-1]))
		}
		if e.Moved != nil {
			row = append(row, fmt.Sprintf("%+.2f", times[1]-times[0]))
		}
		table.Rows = append(table.Rows, row)
	}
	for _, event := range largestFirst(largest) {
		addRow(event, func(v *Variant) float64 { return v.Time[event] })
	}
	addRow("all, with smaller ones", func(*Variant) float64 { return 1 })
	return report.Section{Level: 1, Heading: "Where a client's time goes: share, and µs for each transaction", Table: table}
}

func (v *Variant) whatIfSection(unit string) report.Section {
	table := report.Table{Columns: append(columns("made free", "its time", "behind it", unit, "change", "95% interval"), report.Column{Title: "then limited by"})}
	for _, w := range v.WhatIfs {
		outcome := []string{"failed", "", "", ""}
		if w.Change != nil {
			outcome = []string{report.Number(w.Throughput), report.ChangeOrLevel(*w.Change), gainInterval(w.Change), w.LimitedBy}
		}
		table.Rows = append(table.Rows, append([]string{w.Bottleneck, report.Percent(w.Share), report.Percent(w.Behind)}, outcome...))
	}
	return report.Section{Heading: "what if one bottleneck were free", Table: table}
}

func (v *Variant) lockSection() report.Section {
	table := report.Table{Columns: columns("lock", "locks", "shacq", "exacq", "blk", "spindelay", "hold µs", "wait µs", "busy")}
	for _, l := range v.Locks[:min(len(v.Locks), mostRows)] {
		table.Rows = append(table.Rows, []string{
			l.Name, strconv.Itoa(l.Count), brief(l.Shared), brief(l.Exclusive), brief(l.Blocks), brief(l.SpinSleeps),
			brief(l.HoldUS), brief(l.WaitUS), report.Percent(l.Busy),
		})
	}
	return report.Section{Heading: "locks; counts for each transaction, times for each acquisition", Table: table}
}

// brief is report.Number with at most four decimals.
func brief(v float64) string {
	switch {
	case v > 0 && v < 0.0001:
		return "<0.0001"
	case v > 0 && v < 0.01:
		return fmt.Sprintf("%.4f", v)
	}
	return report.Number(v)
}

func (v *Variant) chainSection() report.Section {
	table := report.Table{Columns: []report.Column{{Title: "time", Numeric: true}, {Title: "the client's wait → what its holder was doing → ..."}}}
	for _, c := range v.Chains[:min(len(v.Chains), mostRows)] {
		if v.shows(c.Share) {
			table.Rows = append(table.Rows, []string{report.Percent(c.Share), c.String()})
		}
	}
	return report.Section{Heading: "who was holding", Table: table}
}

func (v *Variant) lineSection() report.Section {
	table := report.Table{Columns: []report.Column{{Title: "time", Numeric: true}, {Title: "cache line"}, {Title: "also on it"}}}
	for _, l := range v.Lines[:min(len(v.Lines), mostRows)] {
		if v.shows(l.Share) {
			table.Rows = append(table.Rows, []string{report.Percent(l.Share), l.Items[0].Name, l.company()})
		}
	}
	return report.Section{Heading: "hottest cache lines", Table: table}
}

// company lists the line's other items, and the locks that no item's name implies.
func (l Line) company() string {
	const mostItems = 3
	var names []string
	for _, name := range l.Locks {
		if !slices.ContainsFunc(l.Items, func(item Item) bool { return item.Structure == name }) {
			names = append(names, name+" lock")
		}
	}
	others := l.Items[1:]
	for _, item := range others[:min(len(others), mostItems)] {
		names = append(names, item.Name)
	}
	if len(others) > mostItems {
		names = append(names, fmt.Sprintf("%d more", len(others)-mostItems))
	}
	return strings.Join(names, ", ")
}
