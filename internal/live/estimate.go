package live

import (
	"slices"
	"strings"
)

// estimator fills in the rows and loops of a plan that was not run, from the planner's figures and any counts.
type estimator struct {
	// factor multiplies the rows of one scan, or of all its partitions.
	factor   float64
	adjusted []*node
	// limit stands in for the planner's guess at a LIMIT whose value is unknown, unless it is 0.
	limit float64
	// prunesRanges says that the plan was made without pruning.
	prunesRanges bool
}

func (e *estimator) estimate(p *plan) {
	e.output(p.root)
	e.run(p.root, 1, 1)
}

// output sets the rows that each node would give in one loop, if all were asked for.
func (e *estimator) output(n *node) {
	for _, child := range n.Plans {
		e.output(child)
	}
	inputs := n.inputs()
	switch n.Rows = n.PlanRows; {
	case n.counted != nil:
		n.Rows, n.Filtered = n.counted[1], n.counted[0]-n.counted[1]
	case n.isScan():
		if slices.Contains(e.adjusted, n) {
			n.Rows = min(n.Rows*e.factor, n.mostRows())
		}
	case len(inputs) == 0, n.Type == "Aggregate" && n.Strategy == "Plain":
	case n.Type == "Limit" && e.limit > 0:
		n.Rows = min(inputs[0].Rows, e.limit*max(e.factor, 1))
	case n.Type == "Limit":
		n.Rows = min(inputs[0].Rows, n.PlanRows)
	case n.Type == "ModifyTable" || strings.HasSuffix(n.Type, "Append"):
		n.Rows = 0
		for _, input := range inputs {
			n.Rows += float64(input.Rows * e.shareOfLoops(n, input))
		}
	default:
		for _, input := range inputs {
			n.Rows *= input.Rows / max(input.PlanRows, 1)
		}
	}
}

func (n *node) mostRows() float64 {
	if n.isUnique() {
		return 1
	}
	return n.table.rows
}

// isUnique reports whether a scan can find only one row.
func (n *node) isUnique() bool {
	x, clauses := n.table.indexNamed(n.Index), clausesOf(n.condition())
	return x != nil && x.IsUnique && len(clauses) >= x.KeyColumns &&
		!slices.ContainsFunc(clauses, func(c clause) bool { return c.operator != "=" || c.isList() })
}

// shareOfLoops is how often an Append runs one input, which is not always if the executor can prune it.
func (e *estimator) shareOfLoops(parent, input *node) float64 {
	for n := range input.all() {
		tellsPartition := func(c clause) bool {
			return c.column == n.table.PartitionKey && (c.operator == "=" || e.prunesRanges) && !c.isList()
		}
		if n.isScan() && n.table.IsPartitioned && slices.ContainsFunc(append(clausesOf(n.condition()), clausesOf(n.Filter)...), tellsPartition) {
			return 1 / float64(len(parent.inputs()))
		}
	}
	return 1
}

// run sets the loops, and cuts the rows down to the share that a LIMIT above asks for.
func (e *estimator) run(n *node, loops, share float64) {
	inputs, wholeRows := n.inputs(), n.Rows
	n.Loops, n.Rows, n.share = loops, wholeRows*share, share
	switch {
	case n.Type == "Limit" && len(inputs) > 0:
		share *= wholeRows / max(inputs[0].Rows, wholeRows, 1e-9)
	case n.Type == "Hash" || n.Type == "Materialize":
		loops, share = min(loops, 1), 1
	case n.Type == "Sort" || n.Type == "ModifyTable" || n.Type == "Aggregate" && n.Strategy != "Sorted":
		share = 1
	}
	for i, input := range inputs {
		switch {
		case n.Type == "Nested Loop" && i > 0:
			e.run(input, inputs[0].allRows(), 1)
		case len(inputs) > 1 && (n.Type == "ModifyTable" || strings.HasSuffix(n.Type, "Append")):
			e.run(input, loops*e.shareOfLoops(n, input), share)
		default:
			e.run(input, loops, share)
		}
	}
	for _, child := range n.Plans {
		if child.isPerRow() && !strings.Contains(n.Filter, "hashed ") {
			e.run(child, n.allRows(), 1)
		} else if child.SubplanName != "" {
			e.run(child, min(loops, 1), 1)
		}
	}
}
