package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bufsim/bufsim/internal/results"
)

const observedHeading = "Beside the real server"

// observedTable sets the server's own counts beside those of the first point that is like it. The caption is empty if there are none.
func (v *View) observedTable() (caption string, t Table) {
	o := v.Observed
	if o == nil {
		return "", t
	}
	server := fmt.Sprintf("%.0f transactions on release %s with shared_buffers = %s", o.Transactions, o.Release, o.SharedBuffers)
	at := slices.IndexFunc(v.Points, func(p results.Point) bool { return p.LikeObserved && !p.Failed() })
	if at < 0 {
		return "The server counted " + server + ". No point here has both, so none is compared with it.", t
	}
	p := &v.Points[at]
	t.Columns = []Column{{"relation", false}, {"accesses", true}, {"simulated", true}, {"error", true},
		{"misses", true}, {"simulated", true}, {"error", true}, {"hit ratio", true}, {"simulated", true}}
	var allCounted, allSimulated traffic
	unseen := maps.Clone(p.Relations)
	add := func(name string, counted traffic) {
		simulated := trafficOf(unseen[name].AccessesPerTxn, unseen[name].HitRatio)
		if delete(unseen, name); counted.accesses+simulated.accesses > 0 {
			t.Rows = append(t.Rows, observedRow(name, counted, simulated))
			allCounted, allSimulated = allCounted.plus(counted), allSimulated.plus(simulated)
		}
	}
	for _, r := range o.Relations {
		add(r.Name, trafficOf(r.AccessesPerTxn, r.HitRatio))
	}
	for _, name := range slices.Sorted(maps.Keys(unseen)) {
		add(name, traffic{})
	}
	t.Rows = append(t.Rows, observedRow("(all)", allCounted, allSimulated))
	return "Page accesses and misses for each transaction, as the server counted them in " + server + ", and as simulated for " + v.Label(p) + ".", t
}

// traffic is for each transaction.
type traffic struct{ accesses, misses float64 }

func trafficOf(accesses, hitRatio float64) traffic {
	return traffic{accesses, float64(accesses * (1 - hitRatio))}
}

func (t traffic) plus(other traffic) traffic {
	return traffic{t.accesses + other.accesses, t.misses + other.misses}
}

func (t traffic) hitRatio() string {
	if t.accesses == 0 {
		return ""
	}
	return Percent(1 - t.misses/t.accesses)
}

func observedRow(name string, counted, simulated traffic) []string {
	const least = 0.001 // below which a ratio is noise
	row := []string{name}
	for _, pair := range [...][2]float64{{counted.accesses, simulated.accesses}, {counted.misses, simulated.misses}} {
		wrongBy := ""
		if pair[0] >= least {
			wrongBy = Gain(pair[1] / pair[0])
		}
		row = append(row, fmt.Sprintf("%.3f", pair[0]), fmt.Sprintf("%.3f", pair[1]), wrongBy)
	}
	return append(row, counted.hitRatio(), simulated.hitRatio())
}

func (v *View) writeObserved(d *document) {
	if caption, table := v.observedTable(); caption != "" {
		d.heading(2, observedHeading)
		if d.paragraph(caption); len(table.Rows) > 0 {
			d.table(table)
		}
	}
}

func (v *View) showObserved(p *page) {
	caption, table := v.observedTable()
	if len(table.Rows) > 0 {
		p.Tables = append(p.Tables, pageTable{observedHeading, table})
	}
	if caption != "" {
		p.Notes = append(p.Notes, [2]string{observedHeading, caption})
	}
}
