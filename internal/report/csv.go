package report

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
)

// csvTable has a row for each point, with figures at full precision.
func csvTable(r *results.Results) Table {
	t := Table{Rows: make([][]string, len(r.Points))}
	add := func(title string, cell func(p *results.Point) string) {
		t.Columns = append(t.Columns, Column{Title: title})
		for i := range r.Points {
			t.Rows[i] = append(t.Rows[i], cell(&r.Points[i]))
		}
	}
	// addIf leaves the cell empty for a point that has no such value.
	addIf := func(has func(*results.Point) bool, title string, value func(p *results.Point) any) {
		add(title, func(p *results.Point) string {
			if !has(p) {
				return ""
			}
			return results.Spell(value(p))
		})
	}
	done := func(p *results.Point) bool { return !p.Failed() }
	compared := func(p *results.Point) bool { return p.Change != nil }

	add("variant", func(p *results.Point) string { return p.Variant })
	for _, key := range r.SweptKeys() {
		add(key, func(p *results.Point) string { return results.Spell(p.Where[key]) })
	}
	add("clients", func(p *results.Point) string { return strconv.Itoa(p.Clients) })
	addIf(done, "throughput", func(p *results.Point) any { return p.Throughput })
	add("unit", func(p *results.Point) string { return cmp.Or(p.Unit, r.Unit) })
	addIf(done, "ci95_low", func(p *results.Point) any { return p.CI95[0] })
	addIf(done, "ci95_high", func(p *results.Point) any { return p.CI95[1] })
	addIf(done, "converged", func(p *results.Point) any { return p.Converged })
	addIf(compared, "change", func(p *results.Point) any { return p.Change.Ratio })
	addIf(compared, "change_low", func(p *results.Point) any { return p.Change.CI95[0] })
	addIf(compared, "change_high", func(p *results.Point) any { return p.Change.CI95[1] })
	addIf(isMeasured, "measured", func(p *results.Point) any { return p.Measured.Throughput })
	addIf(isMeasured, "fitted", func(p *results.Point) any { return p.Measured.Fitted })
	addIf(done, "limited_by", func(p *results.Point) any { return p.LimitedBy })
	addIf(done, "latency_ms.mean", func(p *results.Point) any { return p.LatencyMS.Mean })
	addIf(done, "latency_ms.p50", func(p *results.Point) any { return p.LatencyMS.P50 })
	addIf(done, "latency_ms.p90", func(p *results.Point) any { return p.LatencyMS.P90 })
	addIf(done, "latency_ms.p99", func(p *results.Point) any { return p.LatencyMS.P99 })
	addIf(done, "hit_ratio", func(p *results.Point) any { return HitRatio(p.Figures) })
	addIf(done, "freelist_share", func(p *results.Point) any { return p.FreelistShare })
	addIf(done, "transactions", func(p *results.Point) any { return p.Transactions })
	addIf(done, "steps", func(p *results.Point) any { return p.Steps })
	addIf(done, "warnings", func(p *results.Point) any { return strings.Join(p.Warnings, "; ") })
	add("error", func(p *results.Point) string { return p.Error })
	ranged := func(p *results.Point) bool { return p.Range90 != nil }
	changeRanged := func(p *results.Point) bool { return compared(p) && p.Change.Range90 != nil }
	addIf(ranged, "range90_low", func(p *results.Point) any { return p.Range90[0] })
	addIf(ranged, "range90_high", func(p *results.Point) any { return p.Range90[1] })
	addIf(changeRanged, "change_range90_low", func(p *results.Point) any { return p.Change.Range90[0] })
	addIf(changeRanged, "change_range90_high", func(p *results.Point) any { return p.Change.Range90[1] })
	addIf(compared, "verdict", func(p *results.Point) any { return string(p.Change.Verdict) })
	add("version", func(*results.Point) string { return r.Version })
	for _, count := range perTxnCounts(r) {
		addIf(done, "per_txn."+count, func(p *results.Point) any { return p.PerTxn[count] })
	}
	for _, event := range waitEvents(r) {
		addIf(done, "time."+event, func(p *results.Point) any { return p.Time[event] })
	}
	for _, m := range kindMetrics(r) {
		addIf(func(p *results.Point) bool { return done(p) && !math.IsNaN(m.value(p)) }, m.name, func(p *results.Point) any { return m.value(p) })
	}
	return t
}
