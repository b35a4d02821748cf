package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/bufsim/bufsim/internal/pgscript"
	"github.com/bufsim/bufsim/sim"
)

// pg_stat_statements has $1 in place of each constant, so a statement is planned with no values, and never run.

var errOnlyCatalogs = errors.New("it reads only the catalogs")

// Without values, the executor would prune every partition before EXPLAIN could show one.
var genericPlanner = map[string]string{"plan_cache_mode": "force_generic_plan", "enable_partition_pruning": "off"}

// otherPlanners are tried in turn, since a plan for the real values may be of another kind.
var otherPlanners = []map[string]string{
	{},
	{"enable_seqscan": "off", "enable_hashjoin": "off", "enable_mergejoin": "off"},
	{"enable_nestloop": "off"},
	{"enable_indexscan": "off", "enable_bitmapscan": "off", "enable_indexonlyscan": "off"},
}

// fitStatement returns the plan, and the rows for it, that come nearest to what was recorded.
func (im *importer) fitStatement(ctx context.Context, r recorded) (best *statement, err error) {
	const nearEnough, muchNearer = 0.15, 0.1
	defer func() { im.planner = nil }()
	leastError := math.Inf(1)
	for i := 0; i < len(otherPlanners) && leastError > nearEnough; i++ {
		im.planner = maps.Clone(genericPlanner)
		maps.Copy(im.planner, otherPlanners[i])
		e := &execution{importer: im, sql: r.Query}
		if e.plan, err = im.genericPlan(ctx, r); err != nil {
			return nil, err
		}
		s, err := e.fitRows(ctx, r)
		if err != nil {
			return nil, err
		}
		if len(s.accesses) == 0 && s.work[catalogWork] > 0 {
			return nil, errOnlyCatalogs
		}
		if wrong := math.Abs(math.Log((s.pages() + 1) / (r.Pages/r.Calls + 1))); best == nil || wrong < leastError-muchNearer {
			best, leastError = s, wrong
		}
		if len(s.accesses) == 0 || e.root.Operation == "Insert" && len(e.byNode) == 0 {
			break
		}
	}
	// The planner's guesses at a filter can be wild, but the other work is a part of the recorded time.
	if most, total := sim.Millisecond.Times(r.Millis/r.Calls/2), best.work.total(); total > most {
		for kind := range best.work {
			best.work[kind] = best.work[kind].Times(float64(most) / float64(total))
		}
	}
	return best, nil
}

// fitRows scales the rows of the first scan that can have any number, so that a write changes the recorded rows and a read visits the recorded pages.
func (e *execution) fitRows(ctx context.Context, r recorded) (*statement, error) {
	const steps, widest, nearEnough = 30, 1e7, 0.04
	rows, pages, isWrite := r.Rows/r.Calls, r.Pages/r.Calls, e.root.Type == "ModifyTable"
	guess := estimator{adjusted: e.adjustable(), limit: rows, prunesRanges: true}
	with := func(factor float64) (*statement, error) {
		guess.factor = factor
		guess.estimate(e.plan)
		return e.translate(ctx)
	}
	if inputs := e.root.inputs(); e.root.OnConflict == "NOTHING" && e.root.table != nil && len(inputs) > 0 {
		e.root.table.UpdateShare = max(1-rows/max(inputs[0].PlanRows, 1), 0)
	} else if e.root.Operation == "Insert" && guess.adjusted == nil && len(inputs) > 0 {
		inputs[0].counted = &[2]float64{rows, rows}
	}
	unfitted, err := with(1)
	if err == nil {
		err = e.decideOrders(ctx, loadOf(unfitted))
	}
	if err != nil || guess.adjusted == nil {
		return unfitted, err
	}
	// The rows that were returned are the best guess, if they explain the pages too.
	if s, err := with(max(rows, 1/widest) / max(e.root.Rows, 1/widest)); err != nil || !isWrite && math.Abs(s.pages()-pages) <= nearEnough*pages {
		return s, err
	}
	low, high := 1/widest, widest
	for range steps {
		s, err := with(math.Sqrt(low * high))
		if err != nil {
			return nil, err
		}
		if isWrite && e.root.Rows < rows || !isWrite && s.pages() < pages*(1-nearEnough/2) {
			low = guess.factor
		} else {
			high = guess.factor
		}
	}
	if low == 1/widest || high == widest { // the rows make no difference, or too little
		return unfitted, nil
	}
	return with(high)
}

// adjustable returns the scans, one for each partition, of the first table whose rows the planner had to guess at.
func (p *plan) adjustable() (scans []*node) {
	var first *node
	for n := range p.root.all() {
		isGuessed := n.isScan() && !n.isUnique() && (n.condition() != "" || n.Filter != "" || p.has("Limit"))
		if first == nil && n.isScan() || isGuessed && scans == nil {
			first = n
		}
		if isGuessed && (scans == nil || n.table == first.table && n.table.IsPartitioned) {
			scans = append(scans, n)
		}
	}
	if scans == nil && first != nil {
		return []*node{first}
	}
	return scans
}

var (
	// typedLiteral matches interval '1 day' and the like, whose quote has become a parameter.
	typedLiteral = regexp.MustCompile(`(?i)\b(interval|date|time|timestamp|timestamptz|timestamp with(?:out)? time zone|uuid|numeric|jsonb?)\s+(\$\d+)`)
	extractField = regexp.MustCompile(`(?i)\b(extract\s*\(\s*)\$\d+`)
	variableName = regexp.MustCompile(`^` + identifier + `(\.` + identifier + `)*`)
)

// genericPlan mends what normalizing has broken, one complaint of the server at a time.
func (im *importer) genericPlan(ctx context.Context, r recorded) (*plan, error) {
	const mostRepairs = 50
	sql := extractField.ReplaceAllString(typedLiteral.ReplaceAllString(r.Query, "$2::$1"), "${1}year")
	numbers := append(parametersIn(sql), 0)
	count := slices.Max(numbers)
	if count > math.MaxUint16 {
		return nil, &serverError{code: syntaxError, advice: "it has too many parameters"}
	}
	types := slices.Repeat([]string{"unknown"}, count)
	for number := range count {
		if !slices.Contains(numbers, number+1) {
			types[number] = "integer"
		}
	}
	for repairs := 0; ; repairs++ {
		name, prefix, err := im.prepareHarmless(ctx, sql, types)
		if err == nil {
			return im.explain(ctx, executeCommand(name, slices.Repeat([]string{"NULL"}, len(types))), false)
		}
		refusal, isRefused := errors.AsType[*serverError](err)
		if !isRefused || repairs == mostRepairs {
			return nil, err
		}
		letters := []rune(sql)
		at := len(string(letters[:min(max(refusal.position-1-len(prefix), 0), len(letters))]))
		if variable := variableName.FindString(sql[at:]); variable != "" && (refusal.code == "42703" || refusal.isMissingAlias) {
			types = append(types, "unknown") // it is a variable of a function
			sql = fmt.Sprintf("%s$%d%s", sql[:at], len(types), sql[at+len(variable):])
		} else if !slices.Contains(typeErrors, refusal.code) || !declareNearest(types, sql, at) {
			return nil, err
		}
	}
}

// typeErrors come from a constant that was a number, and whose parameter has no type.
var typeErrors = []string{"42725", "42883", "42P18", "42804", "42P08"}

// declareNearest makes an integer of the untyped parameter that is nearest to an offset, and reports whether there was one.
func declareNearest(types []string, sql string, offset int) bool {
	nearest, distance := -1, len(sql)+1
	for _, at := range parameter.FindAllStringIndex(pgscript.Bare(sql), -1) {
		number := parametersIn(sql[at[0]:at[1]])[0]
		if d := max(at[0]-offset, offset-at[0]); number > 0 && types[number-1] == "unknown" && d < distance {
			nearest, distance = number-1, d
		}
	}
	if nearest >= 0 {
		types[nearest] = "integer"
	}
	return nearest >= 0
}
