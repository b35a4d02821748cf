package live

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/bufsim/bufsim/internal/pgscript"
	"github.com/bufsim/bufsim/internal/settings"
)

// key says which rows an access asks for.
type key struct {
	settings.Distribution
	scatter bool
	// from and among are shares of the index's entries, over which count keys are spread. A count of 0 is one for each entry.
	from, among, count float64
	// leading is the values of the first column, if that is skewed and a later one is drawn too.
	leading float64
	// beyondEnd says that some keys lie after the last entry, and newest that all lie just before it.
	beyondEnd, newest bool
	leader            origin
	perClient         bool
	// identity is equal for the look-ups of one transaction that have the same key.
	identity string
}

// varyingTerms returns the first term that varies for each column.
func (a *access) varyingTerms() (terms []term) {
	for _, t := range a.terms {
		if t.varies() && !slices.ContainsFunc(terms, func(earlier term) bool { return earlier.column == t.column }) {
			terms = append(terms, t)
		}
	}
	return terms
}

func (im *importer) chooseKey(ctx context.Context, a *access) error {
	k, terms := &a.key, a.varyingTerms()
	defer a.keepToVisitedPartitions()
	if a.probesEveryPartition() {
		var err error
		if a.isInOnePartition, err = im.isCutByPartitions(ctx, a.table, a.index.Columns[0]); err != nil {
			return err
		}
	}
	if k.among = 1; len(terms) == 0 {
		return im.chooseConstantKey(ctx, a)
	}
	if a.index != nil && a.terms[0].column == a.index.Columns[0] && a.terms[0].operator == "=" && !a.terms[0].varies() { // such as one tenant
		k.among = 1 / a.table.distinctValues(a.index.Columns[0])
		k.from = (1 - k.among) / 2
	}
	k.count = 1
	for i := range terms {
		t := &terms[i]
		if t.isOpaque {
			t.guessSource(a.table)
		}
		source := t.source()
		if leader := t.leader(); leader.isSet() {
			*k = key{from: k.from, among: k.among, leader: leader, count: a.table.distinctValues(t.column)}
			k.Distribution, k.scatter = leader.skew(k.count)
			k.identity = fmt.Sprintf("%s %p %s", t.column, leader.table, leader.column)
			return nil
		}
		if source.Skewed() && !k.Skewed() {
			k.Distribution, k.scatter = source.Distribution, source.Scattered || !t.keepsOrder(a.table) && (a.table.column(t.column).isOrdinal() || !a.table.isInOrderOf(t.column))
			if i == 0 && len(terms) > 1 {
				k.leading = source.Count
			}
		}
		k.count *= source.Count
		k.identity += fmt.Sprintln(t.column, source.Draw, source.Low, source.High, t.seen)
	}
	if slices.ContainsFunc(terms, func(t term) bool {
		return t.isOpaque && (t.seen == nil || randomValue.MatchString(t.value)) || t.isList()
	}) {
		k.identity = ""
	}
	if a.index == nil {
		return nil
	}
	return im.placeKey(ctx, a, terms)
}

// keepToVisitedPartitions narrows a key down to the few partitions that another condition always leaves, taken to be the last.
func (a *access) keepToVisitedPartitions() {
	share := float64(len(a.heaps)) / float64(a.table.parts)
	isOnKey := slices.ContainsFunc(a.terms, func(t term) bool { return t.column == a.table.PartitionKey && t.varies() })
	if k := &a.key; a.index != nil && 0 < share && share < 1 && a.index.Columns[0] != a.table.PartitionKey && !isOnKey && !a.probesEveryPartition() {
		k.from, k.among, k.count = 1-share+float64(k.from*share), k.among*share, k.count*float64(len(a.heaps))
	}
}

// guessSource chooses, for a value that the plan does not explain, the variable that has about as many values as the column.
func (t *term) guessSource(of *table) {
	const nearEnough = 4
	t.sources, t.formula = nil, ""
	best := math.Log(nearEnough)
	if len(t.others) == 1 {
		best = math.Inf(1)
	}
	for _, s := range t.others {
		if o, _ := s.Result.(origin); o.table == of {
			t.sources = []pgscript.Source{s}
			return
		} else if distance := math.Abs(math.Log(s.Count / of.distinctValues(t.column))); s.Varies() && distance < best {
			best, t.sources = distance, []pgscript.Source{s}
		}
	}
}

// keepsOrder reports whether neighbouring draws give neighbouring keys.
func (t *term) keepsOrder(of *table) bool {
	return (t.formula != "" || t.isOpaque) && of.column(t.column).isOrdinal()
}

// skew returns the zipfian distribution that gives a column's commonest values their share of the rows, if they stand out.
func (o origin) skew(values float64) (d settings.Distribution, scatter bool) {
	const leastShare, standsOut = 0.02, 3
	if o.table == nil {
		return d, false
	}
	c := o.table.column(o.column)
	if c.CommonestShare < max(leastShare, standsOut*c.Commonest/values) {
		return d, false
	}
	hundredths := sort.Search(300, func(s int) bool {
		return pgscript.ZipfianMass(float64(s)/100, c.Commonest) >= c.CommonestShare*pgscript.ZipfianMass(float64(s)/100, values)
	})
	return settings.Distribution{Shape: settings.Zipfian, Parameter: float64(max(hundredths, 1)) / 100}, !c.CommonestAreNeighbours
}

func (im *importer) chooseConstantKey(ctx context.Context, a *access) (err error) {
	k := &a.key
	k.count = 1
	switch {
	case a.index == nil:
	case a.isPlanners:
		k.count = math.Ceil(a.probes)
	case len(a.terms) == 0:
		k.newest = a.isBackward
	case risesAlways.MatchString(pgscript.Bare(a.terms[0].value)):
		k.newest = a.terms[0].operator[0] != '<' || a.isBackward
	case a.terms[0].isList():
		k.count = math.Ceil(a.probes)
	case a.terms[0].column == a.index.Columns[0] && a.terms[0].operator[0] != '<' && a.table.column(a.terms[0].column).isOrdinal():
		k.from, err = im.shareOfRows(ctx, a.table, a.terms[0].column+" < "+a.terms[0].value, 0)
		k.from, k.among = hundredths(k.from), 0 // no finer, or it would give the constant away
	}
	return err
}

// placeKey finds the part of the index that the first column's draws cover.
func (im *importer) placeKey(ctx context.Context, a *access, terms []term) error {
	k, t, first := &a.key, a.table, terms[0]
	source := first.source()
	if first.column != a.index.Columns[0] {
		return nil
	}
	// Each value of the first column has hot rows of its own, or belongs to one client.
	if k.perClient = source.PerClient; k.perClient || !source.Skewed() && k.Shape == settings.Zipfian && source.Varies() {
		groups := min(source.Count, t.distinctValues(first.column))
		t.groups, k.count = max(t.groups, groups), k.count/source.Count*groups
		return nil
	}
	if !first.keepsOrder(t) {
		return nil
	} else if first.formula == "" {
		return im.placeBySamples(ctx, a, first)
	}
	if first.formula == "%s" && t.column(first.column).Category == numeric {
		low, high, err := im.rangeOf(ctx, t, first.column)
		if err != nil || high < low {
			return err
		}
		isDense := a.index.IsUnique && math.Abs((high-low+1)/max(t.rows, 1)-1) < 0.1 || t.column(first.column).Correlation == nil
		from, to := max(source.Low, low), min(source.High, high)
		k.beyondEnd = source.High-high > (source.High-source.Low)/20
		if k.count *= max(to-from+1, 1) / (source.High - source.Low + 1); isDense || from == low && to == high {
			k.from, k.among = min((from-low)/(high-low+1), 1), max(to-from+1, 0)/(high-low+1)
			return nil
		}
	}
	return im.placeByHistogram(ctx, a, first)
}

// placeBySamples takes the part of the index in which some evenly drawn values lie, and one more gap at each end.
func (im *importer) placeBySamples(ctx context.Context, a *access, first term) error {
	if len(first.seen) < mostSeen || a.key.Skewed() || a.table.column(first.column).Correlation == nil {
		return nil
	}
	least, most := 1.0, 0.0
	for _, value := range first.seen {
		if first.isList() || len(references(value)) > 0 || im.isVolatile(value) || randomValue.MatchString(value) {
			return nil
		}
		share, err := im.shareOfRows(ctx, a.table, first.column+" < "+value, -1)
		if err != nil || share < 0 {
			return err
		}
		least, most = min(least, share), max(most, share)
	}
	gap := (most - least) / (mostSeen - 1)
	a.key.from = max(least-gap, 0)
	a.key.among = min(most+gap, 1) - a.key.from
	return nil
}

func (im *importer) placeByHistogram(ctx context.Context, a *access, first term) error {
	if a.table.column(first.column).Correlation == nil {
		return nil
	}
	var ends [2]string
	for i, bound := range [...]float64{first.source().Low, first.source().High} {
		ends[i] = fmt.Sprintf(first.formula, "("+strconv.FormatFloat(bound, 'f', 0, 64)+")")
	}
	least, most := "least("+ends[0]+", "+ends[1]+")", "greatest("+ends[0]+", "+ends[1]+")"
	from, err := im.shareOfRows(ctx, a.table, first.column+" < "+least, 0)
	if err != nil {
		return err
	}
	to, err := im.shareOfRows(ctx, a.table, first.column+" <= "+most, 1)
	a.key.from, a.key.among = from, max(to-from, 0)
	return err
}

// shareOfRows asks the planner how many of a table's rows meet a condition, and runs nothing.
func (im *importer) shareOfRows(ctx context.Context, t *table, condition string, otherwise float64) (float64, error) {
	var rows [2]float64
	for i, where := range [...]string{condition, "true"} {
		p, err := im.explain(ctx, "SELECT FROM "+t.quoted()+" WHERE "+where, false)
		if isRefusal(err) {
			return otherwise, nil
		} else if err != nil {
			return 0, err
		}
		rows[i] = p.root.PlanRows
	}
	return min(rows[0]/max(rows[1], 1), 1), nil
}

// isCutByPartitions reports whether the partitions hold separate ranges of a column, as they do of a serial key if they are by time.
func (im *importer) isCutByPartitions(ctx context.Context, t *table, column string) (bool, error) {
	low, high, err := im.rangeOf(ctx, t, column)
	if err != nil {
		return false, err
	}
	partition := &table{relationName: t.Heaps[0].relationName, Indexes: t.Indexes, Columns: t.Columns, ranges: map[string][2]float64{}}
	ownLow, ownHigh, err := im.rangeOf(ctx, partition, column)
	return ownLow <= ownHigh && ownHigh-ownLow < (high-low)*(1+t.Heaps[0].Pages/t.pages)/2, err
}

// rangeOf returns the least and the greatest number in an index's first column, or a range that is empty.
func (im *importer) rangeOf(ctx context.Context, t *table, column string) (low, high float64, err error) {
	ends, isKnown := t.ranges[column]
	if x := t.indexOn(column); !isKnown {
		if ends = [2]float64{1, 0}; x != nil && x.Method == "btree" && t.column(column).Category == numeric {
			err = im.look(ctx, &ends, fmt.Sprintf("json_build_array(low, high) FROM (SELECT min(%s)::float8, max(%[1]s)::float8 FROM %s) ends(low, high) WHERE high - low < 'Infinity'", column, t.quoted()))
		}
		t.ranges[column] = ends
	}
	return ends[0], ends[1], err
}
