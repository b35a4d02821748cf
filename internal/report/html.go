package report

import (
	"bytes"
	_ "embed" // for the page's parts
	"html/template"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

var (
	//go:embed page/report.html
	pageText string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string

	pageTemplate = template.Must(template.New("report").Funcs(template.FuncMap{
		// plots has escaped all text inside its SVG.
		"svg": func(piece plots.Piece) template.HTML { return template.HTML(piece.SVG) },
	}).Parse(pageText))
)

// page is what the template shows.
type page struct {
	Title, Description, Setup, Scenario string
	Warnings                            []string
	Charts                              []pageChart
	Tables                              []pageTable
	Notes                               [][2]string
	Style                               template.CSS
	Script                              template.JS
}

type pageChart struct {
	Heading, Caption string
	Panels, Legend   []plots.Piece
}

type pageTable struct {
	Heading string
	Table
}

// HTML returns the report: one file that needs no other, and no network.
func (v *View) HTML() ([]byte, error) {
	var scenario strings.Builder
	if err := WriteJSON(&scenario, v.Scenario); err != nil {
		return nil, err
	}
	p := page{
		Title: Printable(v.title()), Description: v.Description, Setup: Printable(setupLine(v.Results)), Scenario: scenario.String(),
		Charts: v.pageCharts(), Notes: v.notes(),
		Style: template.CSS(pageStyle), Script: template.JS(pageScript),
	}
	for _, group := range FailureGroups(v.Results) {
		p.Warnings = append(p.Warnings, group.Where+" failed: "+group.First.Error)
	}
	p.Warnings = append(p.Warnings, v.Warnings()...)
	for i, table := range v.tables() {
		p.Tables = append(p.Tables, pageTable{v.panels[i].title, table})
	}
	if kinds := v.kindsTable(); len(kinds.Rows) > 0 {
		p.Tables = append(p.Tables, pageTable{kindsHeading, kinds})
	}
	v.showObserved(&p)
	var html bytes.Buffer
	err := pageTemplate.Execute(&html, p)
	return html.Bytes(), err
}

func (v *View) pageCharts() []pageChart {
	var charts []pageChart
	// add shows figures that have the same series under one heading and one legend.
	add := func(heading string, figures ...plots.Figure) {
		chart := pageChart{Heading: heading, Caption: strings.TrimPrefix(figures[0].Caption, setupLine(v.Results))} // which the page has at its top
		for _, figure := range figures {
			panels, legend := figure.Pieces()
			chart.Panels, chart.Legend = append(chart.Panels, panels...), legend
		}
		charts = append(charts, chart)
	}
	all := metrics(v.Results)
	named := func(names ...string) (figures []plots.Figure) {
		for _, m := range all {
			if slices.Contains(names, m.name) {
				figures = append(figures, v.curves(v.absolute(m)))
			}
		}
		return figures
	}

	add("Throughput", named(Throughput)...)
	if v.HasHeatMap() {
		add("Heat map of throughput", v.ThroughputHeatMap())
	}
	if v.hasChanges() {
		add("Change in throughput", v.curves(v.relative(all[0])))
	}
	add("Where the clients' time goes", v.timeChart())
	add("Latency", named("p50", "p90", "p99")...)
	add("Hit ratios", named(v.hitRatioMetrics()...)...)
	return charts
}

// hitRatioMetrics names the overall hit ratio, and those of the first few relations that ever miss.
func (v *View) hitRatioMetrics() []string {
	const most = 6
	names := []string{"hit_ratio"}
	for _, name := range relationNames(v.Results) {
		misses := func(p *results.Point) bool {
			return p.Relations[name].AccessesPerTxn > 0 && p.Relations[name].HitRatio < 0.9995
		}
		if len(names) < most && v.anyPoint(misses) {
			names = append(names, "hit_ratio."+name)
		}
	}
	return names
}
