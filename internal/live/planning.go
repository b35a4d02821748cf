package live

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A statement that is planned for its values makes the planner read the ends of indexes, in get_actual_variable_range.
// No plan shows that, but each read counts as a scan of the index.

const planningWork = "planning it each time"

// addPlanning adds those reads to a sample, unless its plan is generic.
func (e *execution) addPlanning(ctx context.Context, q *sampledQuery, command string, sample *statement) error {
	hasParameter := func(text string) bool { return len(parametersIn(text)) > 0 && !e.usesSubquery(text) }
	if !q.isSimple && (len(e.arguments) == 0 || slices.ContainsFunc(e.texts, hasParameter)) {
		return nil
	}
	var routes []route
	var counters []string
	tables := loadOf(sample).tables()
	for _, t := range tables {
		for _, x := range t.Indexes {
			oids, _ := json.Marshal(x.oids()) // numbers never fail
			routes = append(routes, route{table: t, index: x})
			counters = append(counters, fmt.Sprintf("(SELECT sum(pg_stat_get_xact_numscans(tree::oid)) FROM unnest(ARRAY%s) tree)", oids))
		}
	}
	// The model plans again by itself with the simple protocol, or for partitions.
	if !q.isSimple && !e.has("ModifyTable") && !slices.ContainsFunc(tables, func(t *table) bool { return t.IsPartitioned }) {
		sample.work[planningWork] += planWork.Times(float64(len(tables)))
	}
	if len(routes) == 0 {
		return nil
	}
	count := "SELECT " + ownMark + " to_json(ARRAY[" + strings.Join(counters, ", ") + "])"
	results, err := e.queryAll(ctx, []string{count, "EXPLAIN (FORMAT JSON) " + command, count})
	if err != nil {
		return err
	}
	var before, after []float64
	if json.Unmarshal(results[0].Rows[0][0], &before) != nil || json.Unmarshal(results[2].Rows[0][0], &after) != nil {
		return errUnknownForm
	}
	for i, r := range routes {
		if after[i] > before[i] {
			sample.accesses = append(sample.accesses, plannersAccess(r, after[i]-before[i]))
		}
	}
	return nil
}

// plannersAccess has a heap page stand for the page of the visibility map that each read pins. Both are always in the pool.
func plannersAccess(r route, probes float64) *access {
	r.isPlanners = true
	return &access{route: r, amounts: amounts{probes: probes, rows: probes, heapPages: probes}, isMeasured: true, heaps: map[string]bool{}}
}

// addUnrecordedSearches does the same from the counters, as pg_stat_statements leaves the planner's pages out.
// The searches of an index that no plan accounts for go to the commonest read of its table, up to the pages that are missing.
func (im *importer) addUnrecordedSearches(l load, counters *activity, missingPages float64) {
	const leastShare = 0.02
	if missingPages < leastShare*counters.accesses() || l.counted == 0 {
		return
	}
	planned, commonest, often := map[*index]float64{}, map[*table]*statement{}, map[*statement]float64{}
	for s, times := range l.statements() {
		often[s] = times
		for _, a := range s.accesses {
			if planned[a.index] += float64(times * a.probes); a.action == reading && times > often[commonest[a.table]] {
				commonest[a.table] = s
			}
		}
	}
	var added []*access
	var pages float64
	for _, t := range l.tables() {
		for _, x := range t.Indexes {
			if extra := counters.sum(x.oids()).Scans/l.counted - planned[x]; commonest[t] != nil && extra > 5*leastShare*planned[x] {
				added, pages = append(added, plannersAccess(route{table: t, index: x}, extra)), pages+float64(extra*(x.levels+1))
			}
		}
	}
	for _, a := range added {
		s := commonest[a.table]
		s.accesses = append(s.accesses, plannersAccess(a.route, a.probes*min(missingPages/l.counted/pages, 1)/often[s]))
		im.note("Searches of an index that no statement accounts for are taken to be the planner's, which reads its ends.")
	}
}
