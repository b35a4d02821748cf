package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// recorded is an entry of pg_stat_statements, summed over the users.
type recorded struct {
	ID, Query                  string
	IsNested                   bool
	Calls, Rows, Pages, Millis float64

	*statement
}

func (im *importer) readRecorded(ctx context.Context) (all []recorded, err error) {
	const orScripts = ", or give the transactions with --script"
	var schema string
	if err := im.queryJSON(ctx, &schema, "SELECT "+ownMark+" to_json(extnamespace::regnamespace::text) FROM pg_extension WHERE extname = 'pg_stat_statements'"); err != nil {
		return nil, err
	} else if schema == "" {
		return nil, errors.New("this database lacks pg_stat_statements; add it to shared_preload_libraries and run CREATE EXTENSION pg_stat_statements" + orScripts)
	}
	err = im.queryRows(ctx, &all, `
		SELECT queryid::text AS id, min(query) AS query, columns->>'toplevel' IS NOT DISTINCT FROM 'false' AS isnested, sum(calls) AS calls, sum(rows) AS rows,
			sum(shared_blks_hit + shared_blks_read) AS pages, sum(coalesce(columns->>'total_exec_time', columns->>'total_time')::float8) AS millis
		FROM `+schema+`.pg_stat_statements s, to_jsonb(s) columns
		WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) GROUP BY 1, 3 ORDER BY 1, 3`)
	if sqlState(err) == "55000" {
		return nil, errors.New("pg_stat_statements is not loaded; add it to shared_preload_libraries and restart the server" + orScripts)
	}
	return all, err
}

func growthOf(after, before []recorded) []recorded {
	earlier := map[string]recorded{}
	for _, r := range before {
		earlier[fmt.Sprint(r.ID, r.IsNested)] = r
	}
	for i := range after {
		r := &after[i]
		if e := earlier[fmt.Sprint(r.ID, r.IsNested)]; e.Calls <= r.Calls { // or else it was evicted in between
			r.Calls, r.Rows, r.Pages, r.Millis = r.Calls-e.Calls, r.Rows-e.Rows, r.Pages-e.Pages, r.Millis-e.Millis
		}
	}
	return after
}

var (
	preparedInSQL = regexp.MustCompile(`(?is)^\s*prepare\s+` + identifier + `\s*(\(.*?\))?\s*as\b`)
	// notOfTheLoad matches bufsim's own queries, and the checks of foreign keys, which it adds to their statements itself.
	notOfTheLoad = regexp.MustCompile(regexp.QuoteMeta(ownMark) + `|\bbufsim_\d|^EXPLAIN \(FORMAT JSON|"[^"]+"\."[^"]+" .*OPERATOR\(pg_catalog\.=\)`)
)

// busiest returns the application's statements, the busiest first, and the pages of all top-level ones.
func (im *importer) busiest(all []recorded) (kept []recorded, pages float64, err error) {
	var hidden, calls float64
	for _, r := range all {
		if !r.IsNested {
			pages += r.Pages
		}
		kind, _ := kindOf(preparedInSQL.ReplaceAllString(r.Query, ""))
		if r.ID == "" {
			hidden += r.Pages
		} else if kind == plannable && r.Calls > 0 && !notOfTheLoad.MatchString(r.Query) {
			r.Query = preparedInSQL.ReplaceAllString(r.Query, "")
			kept, calls = append(kept, r), calls+r.Calls
		}
	}
	const grant = "GRANT pg_read_all_stats to this user, or connect as the application's"
	if hidden > pages/2 && calls < fewestCalls*fewestCalls {
		return nil, 0, errors.New("pg_stat_statements hides other users' statements; " + grant)
	} else if hidden > pages/100 {
		im.warn("pg_stat_statements hides statements with %s of the page accesses; %s", percent(hidden/pages), grant)
	}
	kept = slices.DeleteFunc(kept, func(r recorded) bool { return r.Calls < min(fewestCalls, calls/1000) })
	share := func(r recorded) float64 { return r.Calls/calls + r.Pages/max(pages, 1) }
	slices.SortStableFunc(kept, func(a, b recorded) int { return cmp.Compare(share(b), share(a)) })
	return kept, pages, nil
}

const (
	// fewestCalls leaves out what was run by hand, such as the loading of a table.
	fewestCalls = 10
	// These keep a scenario within its limits.
	mostStatements, mostTables, mostLines = 500, 900, 4000
)

func (im *importer) readStatements(ctx context.Context, a *activity) (load, error) {
	candidates, allPages, err := im.busiest(a.statements)
	if err != nil {
		return load{}, err
	}
	var kept []recorded
	var leftOut recorded
	var wantedPages, wantedMillis float64
	tables := map[*table]bool{}
	for _, r := range candidates {
		var err error
		if len(kept) < mostStatements && len(tables) < mostTables {
			r.statement, err = im.fitStatement(ctx, r)
		}
		switch {
		case errors.Is(err, errOnlyCatalogs):
			continue
		case isRefusal(err):
			im.warn("the statement with queryid %s, which has %s of the page accesses, is left out: %s", r.ID, percent(r.Pages/max(allPages, 1)), err)
		case err != nil:
			return load{}, err
		}
		if wantedPages, wantedMillis = wantedPages+r.Pages, wantedMillis+r.Millis; r.statement == nil {
			leftOut.Calls, leftOut.Pages, leftOut.Millis = leftOut.Calls+r.Calls, leftOut.Pages+r.Pages, leftOut.Millis+r.Millis
			continue
		}
		for _, access := range r.accesses {
			tables[access.table] = true
		}
		if kept = append(kept, r); len(r.accesses) > 0 && math.Abs(r.Pages-float64(r.Calls*r.pages())) > allPages/20 {
			im.warn("the statement with queryid %s has %.1f page accesses in each call, but its plan accounts for %.1f", r.ID, r.Pages/r.Calls, r.pages())
		}
	}
	if len(kept) == 0 {
		return load{}, errors.New("pg_stat_statements has no statement on this database's tables that could be planned; run the load and connect as its role, or give the transactions with --script")
	}
	im.Workload.Protocol = settings.Prepared
	remark := im.note
	if leftOut.Pages > wantedPages/10 {
		remark = im.warn
	}
	remark("The load is the %d busiest statements in pg_stat_statements. Those left out have %s of its page accesses and %s of its time.",
		len(kept), percent(leftOut.Pages/max(wantedPages, 1)), percent(leftOut.Millis/max(wantedMillis, 1e-9)))
	im.note("pg_stat_statements has no keys, so all are drawn uniformly and independently. If some rows are hot, the simulated hit ratios are too low: set keys, or give --script.")
	im.note("The statements are taken to be prepared. Their rows are the generic plans' estimates, scaled to the pages or rows that were recorded for each call.")
	l := im.intoTransactions(kept, leftOut.Calls, a, allPages)
	im.addUnrecordedSearches(l, a, a.accesses()-allPages)
	return l, nil
}

// intoTransactions guesses at the boundaries. Statements with equal calls stay together, and each commit is a transaction.
func (im *importer) intoTransactions(kept []recorded, callsLeftOut float64, a *activity, allPages float64) (l load) {
	const sameCalls, sameCommits, samePeriod = 0.002, 0.97, 1.5
	slices.SortStableFunc(kept, func(a, b recorded) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.changes(), b.changes()))
	})
	var together, apart []group
	var groupCalls, calls float64
	for i, r := range kept {
		apart, calls = append(apart, group{[]*statement{r.statement}, r.Calls}), calls+r.Calls
		if last := len(together) - 1; i > 0 && r.Calls >= together[last].times*(1-sameCalls) {
			together[last].statements = append(together[last].statements, r.statement)
		} else {
			together, groupCalls = append(together, group{[]*statement{r.statement}, r.Calls}), groupCalls+r.Calls
		}
	}
	groups, total, periods := together, a.commits*calls/(calls+callsLeftOut), a.accesses()/max(allPages, 1)
	// Only the other counters include the pages that planning reads.
	if periods > 2*samePeriod || periods < 1/samePeriod || periods > samePeriod && total > samePeriod*calls {
		total = groupCalls
		im.warn("pg_stat_statements and the other counters cover different times, so [observed] has been scaled to the former; %s", recountAdvice)
	} else if periods = 1; groupCalls >= sameCommits*total {
		total = min(total, groupCalls)
	} else {
		groups, total = apart, min(total, calls)
	}
	total = max(total, calls*float64(len(groups))/mostLines)
	for i := range groups {
		groups[i].times /= total
	}
	l.transactions, l.counted = dealStatements(groups, 100, transaction{}), math.Round(total*periods)
	for i := range l.transactions {
		l.transactions[i].name = l.transactions[i].summary()
	}
	im.note("pg_stat_statements has no transaction boundaries. Statements with equal calls are taken to run together, %.3g in the mean transaction, in an order that is a guess.", calls/total)
	return l
}

// changes returns the rows that a statement writes or locks.
func (s *statement) changes() (rows float64) {
	for _, a := range s.accesses {
		if a.action != reading {
			rows += a.changed
		}
	}
	return rows
}

// summary names a transaction after its first tables.
func (t transaction) summary() string {
	const most = 3
	var names []string
	for _, used := range loadOf(t.statements...).tables() {
		names = append(names, used.Name)
	}
	if len(names) > most {
		names = append(names[:most], "...")
	}
	return cmp.Or(strings.Join(names, ", "), "no table")
}
