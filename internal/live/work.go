package live

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/sim"
)

// otherWork is the time of what a scenario cannot express, by its name.
type otherWork map[string]sim.Time

// These are estimates. They are not timed on the server, as that would make each import differ.
const (
	rowWork        = 60 * sim.Nanosecond // for each row into a hash table, a join, an aggregate and the like
	comparisonWork = 20 * sim.Nanosecond
	costUnitWork   = 25 * sim.Nanosecond  // one of a function's COST
	planWork       = 27 * sim.Microsecond // for each table
	triggerWork    = 20 * sim.Microsecond
	utilityWork    = 2 * sim.Microsecond
	// Roughly what the simulator charges, to say what share of the load the other work is.
	statementWork, pageWork = 16 * sim.Microsecond, 700 * sim.Nanosecond
)

const catalogWork = "reading the catalogs"

// modelledNodes cost nothing beyond the accesses under them.
var modelledNodes = []string{
	"Nested Loop", "Limit", "Result", "Append", "Merge Append", "ModifyTable", "LockRows", "Values Scan", "Subquery Scan",
	"Bitmap Index Scan", "BitmapAnd", "BitmapOr",
}

func (w otherWork) addNode(n *node) {
	if n.isScan() || slices.Contains(modelledNodes, n.Type) {
		return
	}
	rows := n.allRows()
	if inputs := n.inputs(); len(inputs) > 0 {
		rows = max(rows, inputs[0].allRows())
	}
	switch {
	case strings.HasSuffix(n.Type, "Sort"):
		w["Sort"] += comparisonWork.Times(rows * math.Log2(2+rows/max(n.Loops, 1)))
	case n.Type == "Hash":
		w["Hash Join"] += rowWork.Times(rows)
	case n.Relation != "" && n.Type != "Foreign Scan" && n.table == nil:
		w[catalogWork] += rowWork.Times(max(rows, 1))
	default:
		w[n.Type] += rowWork.Times(rows)
	}
}

// addFunctions takes each to be called once for each row of the result.
func (w otherWork) addFunctions(called []function, root *node) {
	for _, f := range called {
		w["the function "+f.Name] += costUnitWork.Times(f.Cost * max(root.allRows(), 1))
	}
}

func (w otherWork) addTriggers(n *node, event int) {
	if n.table.TriggerEvents&event != 0 {
		w["triggers on "+n.table.Name] += triggerWork.Times(n.allRows())
	}
}

func (w otherWork) total() (total sim.Time) {
	for _, time := range w {
		total += time
	}
	return total
}

// listOtherWork says what became CPU time, with its share of the load.
func (im *importer) listOtherWork(l load) {
	const mostListed = 12
	all, whole := otherWork{}, sim.Time(0)
	for s, times := range l.statements() {
		whole += (statementWork + pageWork.Times(s.pages()) + s.work.total()).Times(times)
		for kind, time := range s.work {
			all[kind] += time.Times(times)
		}
	}
	kinds := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(cmp.Compare(all[b], all[a]), cmp.Compare(a, b)) })
	var listed []string
	for _, kind := range kinds[:min(len(kinds), mostListed)] {
		listed = append(listed, kind+" "+percent(float64(all[kind])/float64(whole)))
	}
	if len(kinds) > mostListed {
		listed = append(listed, fmt.Sprintf("%d more", len(kinds)-mostListed))
	}
	if len(kinds) > 0 {
		im.note("What a scenario cannot express became CPU time, an estimated %s of the load: %s. Pages that a function or trigger reads are not simulated.",
			percent(float64(all.total())/float64(whole)), strings.Join(listed, ", "))
	}
}

func percent(share float64) string {
	if share < 0.001 {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
