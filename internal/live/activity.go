package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Traffic is the server's own figures for a table or an index, with all its partitions.
type Traffic struct {
	Name                     string
	AccessesPerTxn, HitRatio float64
}

// activity is the server's cumulative counters, or their growth while it was watched.
type activity struct {
	commits    float64
	relations  map[int64]relationCounters // by OID
	statements []recorded                 // only without scripts
}

type relationCounters struct {
	OID                                             int64
	Table                                           string // that it is, or belongs to
	Accesses, Hits, Scans                           float64
	Inserted, Updated, HOTUpdated, Deleted, Vacuums float64
}

// add never goes below zero, as the counters may have been reset while they were watched.
func (r *relationCounters) add(other relationCounters, times float64) {
	theirs := other.all()
	for i, own := range r.all() {
		*own = max(*own+float64(times**theirs[i]), 0)
	}
}

func (r *relationCounters) all() []*float64 {
	return []*float64{&r.Accesses, &r.Hits, &r.Scans, &r.Inserted, &r.Updated, &r.HOTUpdated, &r.Deleted, &r.Vacuums}
}

func (a *activity) sum(oids []int64) (total relationCounters) {
	for _, oid := range oids {
		total.add(a.relations[oid], 1)
	}
	return total
}

func (im *importer) readActivity(ctx context.Context) (*activity, error) {
	before, err := im.readCounters(ctx)
	if err != nil || im.request.Watch == 0 {
		return before, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(im.request.Watch):
	}
	after, err := im.readCounters(ctx)
	if err != nil {
		return nil, err
	}
	after.commits -= before.commits
	for oid, r := range after.relations {
		earlier := before.relations[oid]
		r.add(earlier, -1)
		after.relations[oid] = r
	}
	after.statements = growthOf(after.statements, before.statements)
	return after, nil
}

func (im *importer) readCounters(ctx context.Context) (*activity, error) {
	a := &activity{relations: map[int64]relationCounters{}}
	// bufsim's own transactions all roll back, and so are not among these.
	err := im.queryJSON(ctx, &a.commits, "SELECT "+ownMark+" pg_stat_get_db_xact_commit(oid) FROM pg_database WHERE datname = current_database()")
	if err != nil {
		return nil, err
	}
	var relations []relationCounters
	err = im.queryRows(ctx, &relations, `
		SELECT c.oid::int8, coalesce('TOAST of ' || toasted.relname, t.relname) AS table, pg_stat_get_blocks_fetched(c.oid) AS accesses,
			pg_stat_get_blocks_hit(c.oid) AS hits, pg_stat_get_numscans(c.oid) AS scans, pg_stat_get_tuples_inserted(c.oid) AS inserted,
			pg_stat_get_tuples_updated(c.oid) AS updated, pg_stat_get_tuples_hot_updated(c.oid) AS hotupdated, pg_stat_get_tuples_deleted(c.oid) AS deleted,
			pg_stat_get_vacuum_count(c.oid) + pg_stat_get_autovacuum_count(c.oid) AS vacuums
		FROM pg_class c LEFT JOIN pg_index ON indexrelid = c.oid JOIN pg_class t ON t.oid = coalesce(indrelid, c.oid)
		LEFT JOIN pg_class toasted ON toasted.reltoastrelid = t.oid
		WHERE c.oid >= 16384 AND c.relkind <> 'S' AND pg_stat_get_blocks_fetched(c.oid) > 0`)
	for _, r := range relations {
		a.relations[r.OID] = r
	}
	if err == nil && len(im.request.Scripts) == 0 {
		a.statements, err = im.readRecorded(ctx)
	}
	return a, err
}

func (a *activity) accesses() (total float64) {
	for _, r := range a.relations {
		total += r.Accesses
	}
	return total
}

const recountAdvice = "run the load and give --watch 30s, or call pg_stat_reset() before the load"

// observe sums the counters under the scenario's names, for each transaction.
func (im *importer) observe(a *activity, l load, tables []*table) {
	const fewest = 100
	total := a.accesses()
	if l.counted < fewest || total == 0 {
		im.warn("the server has counted too few transactions to compare the simulation with; %s", recountAdvice)
		return
	}
	if im.Transactions = l.counted; im.request.Watch == 0 {
		im.note("[observed] has all that the server has counted since its statistics were reset, with any VACUUM, ANALYZE or earlier import; --watch 30s counts only the present load.")
	}
	add := func(name string, oids []int64) (inserted float64) {
		r := a.sum(oids)
		if r.Accesses > 0 {
			im.Observed = append(im.Observed, Traffic{name, r.Accesses / l.counted, min(r.Hits/r.Accesses, 1)})
		}
		for _, oid := range oids {
			delete(a.relations, oid)
		}
		return r.Inserted
	}
	inserts := map[*table]float64{}
	for access, times := range l.accesses() {
		if access.action == inserting {
			inserts[access.table] += float64(times * access.changed)
		}
	}
	for _, t := range tables {
		if add(t.label, t.oids())-float64(2*inserts[t]*l.counted) > max(t.rows/2, fewest) {
			im.warn("the server's counters include the loading of its tables, so [observed] overstates the load; %s", recountAdvice)
		}
		for _, x := range t.Indexes {
			add(x.shape.Name, x.oids())
		}
	}
	im.warnOfOtherTables(a, total)
}

// warnOfOtherTables names those that the server has been using and the scenario lacks.
func (im *importer) warnOfOtherTables(left *activity, total float64) {
	const leastShare, mostNamed = 0.01, 5
	if left.accesses() < leastShare*total {
		return
	}
	byTable := map[string]float64{}
	for _, r := range left.relations {
		byTable[r.Table] += r.Accesses
	}
	names := slices.SortedFunc(maps.Keys(byTable), func(a, b string) int { return cmp.Or(cmp.Compare(byTable[b], byTable[a]), cmp.Compare(a, b)) })
	names = names[:min(len(names), mostNamed)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %s", name, percent(byTable[name]/total))
	}
	im.warn("%s of the server's page accesses went to tables that the scenario lacks, through functions, triggers, TOAST or other statements: %s",
		percent(left.accesses()/total), strings.Join(names, ", "))
}
