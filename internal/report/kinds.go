package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/plots"
)

const kindsHeading = "Each kind of transaction"

// transactionNames returns the kinds of transaction in r, or none if there is only one, whose figures are the points' own.
func transactionNames(r *results.Results) []string {
	names := keysOf(r, func(f *results.Figures) map[string]results.Transaction { return f.ByTransaction })
	if len(names) < 2 {
		return nil
	}
	return names
}

// kindsTable has a row for each kind at each point. It is empty unless the scenario has named a kind or given it clients.
func (v *View) kindsTable() Table {
	t := Table{Columns: []Column{{"", false}, {v.xName(), true}, {"variant", false}, {"transaction", false}, {"its clients", true},
		{"tps", true}, {"mean ms", true}, {"p50 ms", true}, {"p99 ms", true}}}
	names, wanted := transactionNames(v.Results), false
	for _, panel := range v.panels {
		for _, p := range panel.points {
			for i := 0; i < len(names) && !p.Failed(); i++ {
				kind, ran := p.ByTransaction[names[i]]
				if !ran {
					continue
				}
				l := kind.LatencyMS
				row := []string{panel.title, v.xLabel(p), "", names[i], "", Number(kind.Throughput), Number(l.Mean), Number(l.P50), Number(l.P99)}
				if len(v.Variants) > 1 {
					row[2] = p.Variant
				}
				if kind.Clients > 0 {
					row[4] = strconv.Itoa(kind.Clients)
				}
				t.Rows, wanted = append(t.Rows, row), wanted || kind.Clients > 0 || !strings.HasPrefix(names[i], results.UnnamedTransaction)
			}
		}
	}
	if !wanted {
		return Table{}
	}
	return withoutEmptyColumns(t)[0]
}

// kindMetrics are named as the fields of results.json are, such as "by_transaction.look-up.p99".
func kindMetrics(r *results.Results) (all []metric) {
	for _, name := range transactionNames(r) {
		add := func(field string, axis plots.Axis, value func(results.Transaction) float64) {
			all = append(all, metric{"by_transaction." + name + "." + field, axis, func(p *results.Point) float64 {
				if kind, ran := p.ByTransaction[name]; ran {
					return value(kind)
				}
				return math.NaN() // which is not drawn
			}})
		}
		add("throughput", plots.Axis{Label: name + " (tps)", FromZero: true}, func(t results.Transaction) float64 { return t.Throughput })
		add("latency", plots.Axis{Label: "mean latency of " + name + " (ms)", Log: true}, func(t results.Transaction) float64 { return t.LatencyMS.Mean })
		add("p99", plots.Axis{Label: "p99 of " + name + " (ms)", Log: true}, func(t results.Transaction) float64 { return t.LatencyMS.P99 })
	}
	return all
}
