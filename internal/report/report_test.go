package report

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

func storedResults(t testing.TB) string {
	data, err := os.ReadFile("../results/testdata/results.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// markupView has text that HTML, SVG, Markdown, a spreadsheet or a terminal might act on.
func markupView(t *testing.T) *View {
	text := strings.NewReplacer(
		`"A patch at two scales"`, `"<script>console.error(1)</script>"`, `"HEAD"`, `"=1+1"`, `"patch"`, `"a|b"`,
		`"the hand under a spinlock"`, `"_one_\n\u001b[2J*two*"`,
	).Replace(storedResults(t))
	file, err := results.Parse("r.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	view, err := NewView(file.Results, "")
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func TestUsersTextStaysText(t *testing.T) {
	view := markupView(t)
	for format, wanted := range map[Format][]string{
		Text:     {"<script>console.error(1)</script>", "_one_ [2J*two*"},
		Markdown: {"## &lt;script&gt;", `| a\|b `, `\_one\_  \[2J\*two\*`},
		CSV:      {"\n'=1+1,100,1,", "\na|b,100,1,"},
	} {
		var text strings.Builder
		if err := view.Write(&text, format); err != nil {
			t.Fatal(err)
		}
		for _, want := range wanted {
			if !strings.Contains(text.String(), want) {
				t.Errorf("%q is not in the %s:\n%s", want, format, &text)
			}
		}
	}
}

func TestNegativeNumbersAreNotFormulas(t *testing.T) {
	for cell, want := range map[string]string{"-1.5": "-1.5", "-A1": "'-A1", " @SUM(A1)": "' @SUM(A1)", "\t=1": "' =1", "": ""} {
		if got := spreadsheetText(cell); got != want {
			t.Errorf("%q became %q, want %q", cell, got, want)
		}
	}
}

func TestFileNames(t *testing.T) {
	for text, want := range map[string]string{
		"designs-x86": "designs-x86", "8.0.1": "8.0.1", "../../etc": "_._.._etc", "..": "_", "": "_", "a|b <c>": "a_b__c_", "-rf": "_rf",
	} {
		if got := FileName(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestDirections(t *testing.T) {
	gains, level := results.Change{Ratio: 1.1, CI95: [2]float64{1.05, 1.15}}, results.Change{Ratio: 1.01, CI95: [2]float64{0.99, 1.03}}
	for want, got := range map[Direction]Direction{
		Agrees: direction(1.02, gains), Disagrees: direction(0.98, gains), Missed: direction(1.1, level), BothLevel: direction(0.995, level),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALargeSweepGetsAFigureThatCanBeRead(t *testing.T) {
	r := &results.Results{Variants: []results.Variant{{Name: "a"}}, Clients: []int{1, 2}, Sweep: []results.Axis{{Key: "workload.scale"}}}
	for scale := range 100 {
		r.Sweep[0].Values = append(r.Sweep[0].Values, int64(scale))
		r.Points = append(r.Points, results.Point{Variant: "a", Clients: 1, Where: map[string]any{"workload.scale": int64(scale)}, Figures: new(results.Figures)})
	}
	view, _ := NewView(r, "")
	overlaid := view.ThroughputChart()
	if last := overlaid.Panels[0].Series[maxCurves-1]; len(overlaid.Panels) != 1 || last.Name != "scale = 99" || !strings.Contains(overlaid.Caption, "24 of the 100 values") {
		t.Errorf("%d panels that end in %q, with the caption %q", len(overlaid.Panels), last.Name, overlaid.Caption)
	}
	if err := view.Overlay("variant"); err != nil {
		t.Fatal(err)
	}
	if chart := view.ThroughputChart(); len(chart.Panels) != maxPanels || !strings.Contains(chart.Caption, "first 24 of 100 panels") {
		t.Errorf("%d panels, with the caption %q", len(chart.Panels), chart.Caption)
	}
}

func TestSweptValuesStayTextInCurvesAndHeatMaps(t *testing.T) {
	const markup = "</svg><script>"
	values := []any{markup, "b"}
	r := &results.Results{Variants: []results.Variant{{Name: "a"}}, Clients: []int{1}, Sweep: []results.Axis{{Key: "x" + markup, Values: values}, {Key: "y", Values: values}}}
	for i := range 4 {
		r.Points = append(r.Points, results.Point{Variant: "a", Clients: 1, Where: map[string]any{"x" + markup: values[i/2], "y": values[i%2]}, Figures: new(results.Figures)})
	}
	r.Points[3].Figures = nil
	view, _ := NewView(r, "")
	page, _ := view.HTML()
	curves, _ := view.ThroughputChart().Render(plots.SVG)
	heatMap, _ := view.ThroughputHeatMap().Render(plots.SVG)
	for _, file := range []string{string(page), string(curves), string(heatMap)} {
		if strings.Contains(file, markup) || !strings.Contains(file, "&lt;/svg&gt;&lt;script&gt;") {
			t.Errorf("the value is not text in:\n%s", file)
		}
	}
	if !strings.Contains(string(heatMap), "y=b, 1 client\nfailed") {
		t.Errorf("the failed point has no cell in:\n%s", heatMap)
	}
}

func TestARelationThatIsNeverReadHasNoHitRatio(t *testing.T) {
	reads := func(relation string) *results.Figures {
		return &results.Figures{Relations: map[string]results.Relation{relation: {AccessesPerTxn: 1, HitRatio: 0.5}}}
	}
	view, _ := NewView(&results.Results{Variants: []results.Variant{{Name: "a"}, {Name: "b"}}, Clients: []int{1}, Points: []results.Point{
		{Variant: "a", Clients: 1, Figures: reads("orders")}, {Variant: "b", Clients: 1, Figures: reads("items")},
	}}, "")
	chart, err := view.Chart("hit_ratio.orders", false)
	if err != nil {
		t.Fatal(err)
	}
	if svg, _ := chart.Render(plots.SVG); !strings.Contains(string(svg), "a, 1 client") || strings.Contains(string(svg), "b, 1 client") {
		t.Errorf("want a point for a alone, in:\n%s", svg)
	}
}

// Whatever the reader accepts can be shown in every way.
func FuzzView(f *testing.F) {
	f.Add([]byte(storedResults(f)))
	f.Add([]byte(`{"format":1,"variants":[{"name":"a"}],"points":[]}`))
	f.Add([]byte(`{"format":1,"variants":[{"name":"a"},{"name":"b"}],"clients":[1],"sweep":[{"key":"k","values":["8GB",2]}],"points":[
		{"variant":"a","clients":1,"where":{"k":2},"error":"stalled"},
		{"variant":"b","clients":1,"where":{"k":2},"throughput":0,"time":{"CPU":1e308},"measured":{"throughput":1,"runs":[1]}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := results.Parse("r.json", data)
		if err != nil {
			return
		}
		view, err := NewView(file.Results, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, format := range []Format{Text, Markdown, CSV, JSON} {
			if err := view.Write(io.Discard, format); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
		if _, err := view.ThroughputChart().Render(plots.SVG); err != nil {
			t.Error(err)
		}
		if _, err := view.HTML(); err != nil {
			t.Error(err)
		}
	})
}
