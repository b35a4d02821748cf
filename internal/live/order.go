package live

import (
	"context"
	"fmt"
	"math"

	"github.com/bufsim/bufsim/internal/settings"
)

// decideOrders says how each index lies against its table. The heap pages that were measured overrule a column's correlation.
func (im *importer) decideOrders(ctx context.Context, l load) error {
	const scattered, clustered, longRange = 1.5, 1.3, 3
	type sums struct{ probes, measured, inOrder float64 }
	byIndex := map[*index]sums{}
	for a, times := range l.accesses() {
		s := byIndex[a.index]
		if a.index != nil && a.isMeasured && !a.indexOnly && len(a.varyingTerms()) > 0 && a.probes > 0 {
			s = sums{s.probes + float64(times*a.probes), s.measured + float64(times*a.heapPages), s.inOrder + float64(times*a.probes*max(a.table.pagesInOrder(a.rows/a.probes), 1))}
		}
		byIndex[a.index] = s
	}
	for _, t := range l.tables() {
		for _, x := range t.Indexes {
			s, isUsed := byIndex[x]
			if x.hasOrder {
				continue
			}
			x.hasOrder = isUsed
			isInOrder := t.isInOrderOf(x.Columns[0]) && x.Method != "hash"
			x.shape.Order = settings.RandomOrder
			if isInOrder && s.measured <= scattered*s.inOrder || s.inOrder > longRange*s.probes && s.measured < clustered*s.inOrder {
				x.shape.Order = settings.TableOrder
			}
			// The correlation of a first column says nothing of the order among its equal values.
			isInDoubt := x.KeyColumns > 1 && s.inOrder <= s.probes*clustered
			if isUsed && (x.shape.Order == settings.RandomOrder || isInDoubt) {
				if err := im.followEntries(ctx, t, x); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// followEntries sees where an index's first entries lead. If they keep coming back to the same few pages, neighbouring
// keys have their rows side by side, so that hot keys share pages as they would not in a random order.
func (im *importer) followEntries(ctx context.Context, t *table, x *index) error {
	const entries, most, muchFewer = 1000, 0.6, 3
	var found struct{ Entries, Jumps, BusyPages, OnBusyPages, RowsOfKey float64 }
	err := im.walkIndex(ctx, t, x, &found, func(_ int64, inOrder string) string {
		return fmt.Sprintf(`* FROM (
			WITH entry AS (SELECT *, lag(page) OVER () AS previous FROM (SELECT (ctid::text::point)[0] AS page, %s AS key %s LIMIT %d) first)
			SELECT json_build_object('entries', sum(n), 'jumps', sum(jumps), 'busypages', count(*) FILTER (WHERE n > 2), 'onbusypages', sum(n) FILTER (WHERE n > 2),
				'rowsofkey', (SELECT percentile_disc(0.6) WITHIN GROUP (ORDER BY n) FROM (SELECT count(*) AS n FROM entry GROUP BY key) keys))
			FROM (SELECT count(*) AS n, count(*) FILTER (WHERE page <> previous) AS jumps FROM entry GROUP BY page) pages) found`, x.Columns[0], inOrder, entries)
	})
	if found.Entries < entries || found.Jumps < most*entries {
		return err
	}
	x.shape.Order = settings.RandomOrder
	if found.OnBusyPages < most*entries || muchFewer*found.BusyPages > reached(t.pages/float64(t.parts), entries) {
		return nil
	}
	// Each stripe takes a page to start with. The rows of a key, if they are about as many, are more exact.
	stripes := found.BusyPages - entries/t.rowsPerPage()
	if found.RowsOfKey < 2*found.BusyPages && 2*found.RowsOfKey > stripes {
		stripes = found.RowsOfKey
	}
	x.shape.Stripes = max(int64(math.Round(stripes)), 2)
	return nil
}

// placeNewKeys says where each index gets its new entries. If statements differ, anywhere wins.
func placeNewKeys(l load) {
	for a := range l.accesses() {
		for i, terms := range a.entries {
			if x := a.table.Indexes[i]; x.shape.NewKeys != settings.RandomKeys {
				x.shape.NewKeys = x.placeOf(terms)
			}
		}
	}
}

// placeOf counts the places at which keys arrive. Equal keys are kept in the order of their rows, so each value is one place.
// A few places stay in the pool as the end does.
func (x *index) placeOf(terms []term) settings.NewKeys {
	const fewOfTheLeaves = 0.1
	if len(terms) == 0 || terms[0].column != x.Columns[0] {
		return "" // an expression, whose order tells as much as anything
	}
	places := 1.0
	for i, t := range terms {
		switch isCounter := i > 0 && t.leader().isSet(); {
		case t.rises() && i == 0:
			return settings.HighestKeys
		case t.rises() || isCounter:
			return settings.KeysAtEnd
		case t.isOpaque && t.others == nil && !randomValue.MatchString(t.value):
			return "" // pg_stat_statements tells nothing of it
		case t.isOpaque || t.leader().isSet():
			return settings.RandomKeys
		}
		if places *= max(t.source().Count, 1); places > max(fewOfTheLeaves*x.Pages, 1) {
			return settings.RandomKeys
		}
	}
	return settings.KeysAtEnd
}
