package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
)

// node is a node of EXPLAIN (FORMAT JSON).
type node struct {
	Type         string `json:"Node Type"`
	Operation    string
	Strategy     string
	Relationship string `json:"Parent Relationship"`
	SubplanName  string `json:"Subplan Name"`
	Schema       string
	Relation     string `json:"Relation Name"`
	Alias        string
	Index        string `json:"Index Name"`
	Direction    string `json:"Scan Direction"`
	IndexCond    string `json:"Index Cond"`
	RecheckCond  string `json:"Recheck Cond"`
	Filter       string
	Output       []string
	Targets      []struct{ Alias string } `json:"Target Tables"`
	OnConflict   string                   `json:"Conflict Resolution"`
	Arbiters     []string                 `json:"Conflict Arbiter Indexes"`
	Plans        []*node

	PlanRows float64 `json:"Plan Rows"`
	// ANALYZE gives the rest, or else estimate does. Rows are for each loop, and pages include the children's.
	Loops       float64 `json:"Actual Loops"`
	Rows        float64 `json:"Actual Rows"`
	Filtered    float64 `json:"Rows Removed by Filter"`
	HeapFetches float64 `json:"Heap Fetches"`
	Searches    float64 `json:"Index Searches"` // from 18
	Hits        float64 `json:"Shared Hit Blocks"`
	Reads       float64 `json:"Shared Read Blocks"`

	table *table
	// counted is what a scan that could not be run would find: the rows that it fetches, and those that it passes on.
	counted *[2]float64
	// share is how much of its output an estimated node gets to produce.
	share float64
}

// plan is a statement's tree.
type plan struct {
	root       *node
	texts      []string // every expression in it
	isMeasured bool
}

// explain plans a command, and with isRun runs it too.
func (im *importer) explain(ctx context.Context, command string, isRun bool) (*plan, error) {
	var raw json.RawMessage
	if err := im.queryJSON(ctx, &raw, fmt.Sprintf("EXPLAIN (FORMAT JSON, VERBOSE, ANALYZE %t, BUFFERS %[1]t, TIMING false) %s", isRun, command)); err != nil {
		return nil, err
	}
	var plans []struct{ Plan *node }
	var tree any
	if json.Unmarshal(raw, &plans) != nil || json.Unmarshal(raw, &tree) != nil {
		return nil, errors.New("a rule or an extension has given the plan a form that bufsim does not know; leave this statement out")
	}
	p := &plan{root: &node{Type: "Result", PlanRows: 1, Loops: 1}, texts: stringsIn(tree, nil), isMeasured: isRun}
	for _, one := range plans { // rules can make several, or none
		p.root.Plans = append(p.root.Plans, one.Plan)
	}
	if len(plans) == 1 {
		p.root = plans[0].Plan
	}
	if p.root == nil || slices.Contains(p.root.Plans, nil) {
		return nil, errors.New("the server gives no plan for this statement; leave it out")
	}
	for n := range p.root.all() {
		if n.Relation != "" {
			var err error
			if n.table, err = im.tableOf(ctx, relationName{n.Schema, n.Relation}); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// stringsIn goes through all fields, so that one which a later release adds cannot hide a function.
func stringsIn(tree any, found []string) []string {
	switch tree := tree.(type) {
	case string:
		return append(found, tree)
	case []any:
		for _, item := range tree {
			found = stringsIn(item, found)
		}
	case map[string]any:
		for _, item := range tree {
			found = stringsIn(item, found)
		}
	}
	return found
}

// all yields the nodes in the order in which they first give a row: a node's own input before it, and a subquery for each row after it.
func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.walk(yield) }
}

func (n *node) walk(yield func(*node) bool) bool {
	children := func(perRow bool) bool {
		return !slices.ContainsFunc(n.Plans, func(child *node) bool { return child.isPerRow() == perRow && !child.walk(yield) })
	}
	return children(false) && yield(n) && children(true)
}

func (n *node) isPerRow() bool { return n.Relationship == "SubPlan" }

// inputs returns the children that are not subqueries.
func (n *node) inputs() []*node {
	return slices.DeleteFunc(slices.Clone(n.Plans), func(child *node) bool { return child.SubplanName != "" })
}

func (p *plan) has(types ...string) bool {
	for n := range p.root.all() {
		if slices.Contains(types, n.Type) {
			return true
		}
	}
	return false
}

func (n *node) isScan() bool {
	return n.table != nil && slices.Contains([]string{"Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan"}, n.Type)
}

func (n *node) allRows() float64 { return n.Rows * n.Loops }

func (n *node) ownPages() float64 {
	pages := n.Hits + n.Reads
	for _, child := range n.Plans {
		pages -= child.Hits + child.Reads
	}
	return max(pages, 0)
}

// condition returns what a scan looks up in its index.
func (n *node) condition() string { return n.IndexCond + n.RecheckCond }

var partitionSuffix = regexp.MustCompile(`_\d+$`)

// tableCalled returns the table that expressions know by an alias. Its partitions have that alias with a number.
func (p *plan) tableCalled(alias string) (found *table) {
	for n := range p.root.all() {
		if n.table != nil && n.Alias == alias {
			return n.table
		} else if n.table != nil && n.table.IsPartitioned && partitionSuffix.ReplaceAllString(n.Alias, "") == alias {
			found = n.table
		}
	}
	return found
}
