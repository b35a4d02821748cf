package live

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// measure works out a table's size and the shapes of its indexes.
func (im *importer) measure(ctx context.Context, t *table) error {
	var allVisible float64
	for _, h := range t.Heaps {
		rows, err := im.rowsOf(ctx, h, len(t.Heaps) == 1)
		if err != nil {
			return err
		}
		t.rows, t.pages, allVisible = t.rows+rows, t.pages+h.Pages, allVisible+min(h.RelAllVisible, h.Pages)
		if h.Pages > 0 {
			t.parts++
		}
	}
	t.parts, t.unvacuumed = max(t.parts, 1), 1-allVisible/max(t.pages, 1)
	for _, x := range t.Indexes {
		x.shape = t.estimateShape(x)
		levels, err := im.levelsOf(ctx, t, x)
		if err != nil {
			return err
		}
		// Dead entries at the start of an index, as in a queue, make the count too high.
		if estimated := t.levels(x.shape); levels > 0 && (levels <= estimated || levels == estimated+1 && t.isNearlyTaller(x.shape)) {
			t.fitLevels(&x.shape, levels)
		}
		x.levels = float64(t.levels(x.shape))
	}
	return nil
}

// rowsOf goes by the density that ANALYZE found, as the planner does. Where there is none, or a count is cheap, it looks at some pages.
func (im *importer) rowsOf(ctx context.Context, h heap, isAlone bool) (rows float64, err error) {
	const fewPages = 100
	if isAnalyzed := h.RelTuples > 0 && h.RelPages > 0; h.Pages == 0 || isAnalyzed && (h.Pages > fewPages || !isAlone) {
		return math.Round(h.RelTuples / max(h.RelPages, 1) * h.Pages), nil
	}
	share := min(fewPages/h.Pages, 1)
	var density *[2]float64
	err = im.look(ctx, &density, fmt.Sprintf("json_build_array(count(*), count(DISTINCT (ctid::text::point)[0])) FROM ONLY %s TABLESAMPLE SYSTEM (%g) REPEATABLE (0)", h.quoted(), 100*share))
	switch {
	case density == nil:
		return max(h.LiveRows, h.RelTuples, 0), err
	case share == 1:
		return density[0], err
	}
	return math.Round(density[0] / max(density[1], 1) * h.Pages), err
}

// rowsPerPage keeps a small table's pages exact, as a scan of it visits each.
func (t *table) rowsPerPage() float64 {
	const usual, most, fewPages = 61, 291, 50
	switch density := t.rows / max(t.pages, 1); {
	case t.rows == 0 || t.pages == 1 && density < usual:
		return usual
	case t.pages < fewPages:
		return min(math.Ceil(density), most)
	default:
		return min(max(math.Round(density), 1), most)
	}
}

// modelledPages is the table's size in the scenario.
func (t *table) modelledPages() float64 { return math.Ceil(max(t.rows, 1) / t.rowsPerPage()) }

// The limits of a scenario's keys.
const (
	fewestKeysPerLeaf, mostKeysPerLeaf = 4, 2000
	fewestChildren, mostChildren       = 2, 1000
)

// estimateShape takes the leaves from the index's size, and the inner pages from the width of its key.
func (t *table) estimateShape(x *index) settings.Index {
	const usablePage, innerFill, leafFill, tupleHeader, usualWidth = 8152, 0.7, 0.9, 8, 8
	var width float64
	for _, name := range x.Columns[:x.KeyColumns] {
		width += cmp.Or(t.column(name).Width, usualWidth)
	}
	entry := float64(math.Ceil(width/8)*8) + tupleHeader + settings.LinePointerSize
	children := max(usablePage*innerFill/entry-1, fewestChildren)
	keys := usablePage * leafFill / entry
	if besideRoots := x.Pages - 2*float64(t.parts); besideRoots > 0 {
		keys = math.Ceil(t.rows / (besideRoots - math.Floor(besideRoots/children)))
	} else {
		keys = max(keys, t.rows/float64(t.parts))
	}
	return settings.Index{
		KeysPerLeaf: int(min(max(keys, fewestKeysPerLeaf), mostKeysPerLeaf)), ChildrenPerPage: int(min(children, mostChildren)),
	}
}

// levels returns the height that the model gives one partition's tree.
func (t *table) levels(shape settings.Index) (levels int) {
	for range shape.Levels(settings.DivideUp(int64(t.rows), int64(t.parts))) {
		levels++
	}
	return levels
}

func (t *table) isNearlyTaller(shape settings.Index) bool {
	levels := t.levels(shape)
	shape.ChildrenPerPage = max(shape.ChildrenPerPage/3, fewestChildren)
	return t.levels(shape) > levels
}

// fitLevels changes the inner pages as little as gives the real height.
func (t *table) fitLevels(shape *settings.Index, levels int) {
	fitted := *shape
	for t.levels(fitted) > levels && fitted.ChildrenPerPage < mostChildren {
		fitted.ChildrenPerPage++
	}
	for t.levels(fitted) < levels && fitted.ChildrenPerPage > fewestChildren {
		fitted.ChildrenPerPage--
	}
	if t.levels(fitted) == levels {
		*shape = fitted
	}
}

// walkIndex runs a query on the rows of a partition of middling size, in a B-tree's order.
// It leaves into as it is if the index cannot be read that way.
func (im *importer) walkIndex(ctx context.Context, t *table, x *index, into any, query func(tree int64, inOrder string) string) error {
	middle := (t.parts - 1) / 2
	if x.Method != "btree" || len(x.Trees) != len(t.Heaps) || x.Pages <= 3*float64(t.parts) {
		return nil
	}
	var order []string
	for i, option := range strings.Fields(x.Options)[:x.KeyColumns] {
		bits, _ := strconv.Atoi(option)
		order = append(order, x.Columns[i]+[]string{" ASC", " DESC"}[bits&1]+[]string{" NULLS LAST", " NULLS FIRST"}[bits>>1&1])
	}
	im.planner = map[string]string{"enable_seqscan": "off", "enable_sort": "off", "enable_bitmapscan": "off"}
	defer func() { im.planner = nil }()
	inOrder := fmt.Sprintf("FROM ONLY %s WHERE %s ORDER BY %s", t.Heaps[middle].quoted(), cmp.Or(x.Predicate, "true"), strings.Join(order, ", "))
	return im.look(ctx, into, query(x.Trees[middle].OID, inOrder))
}

// levelsOf counts the pages on the way to a B-tree's first entry, since reading its metapage would take
// an extension and a superuser. It returns 0 if it cannot.
func (im *importer) levelsOf(ctx context.Context, t *table, x *index) (int, error) {
	var counts [3]int
	err := im.walkIndex(ctx, t, x, &counts, func(tree int64, inOrder string) string {
		// The counter is read before and after the scan, and both come after the planner has read the metapage.
		return fmt.Sprintf("json_build_array(pg_stat_get_xact_blocks_fetched(%d), (SELECT 1 %s LIMIT 1), pg_stat_get_xact_blocks_fetched(%[1]d))", tree, inOrder)
	})
	return counts[2] - counts[0], err
}
