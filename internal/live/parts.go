package live

import (
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
)

// part is an entry of a scenario's statements whose counts are not yet whole, and whose key is not yet tied to earlier ones.
type part struct {
	*access
	verb                   action
	loops, rows            float64 // rows is for each loop, and may be below 1
	isScan, isOnePartition bool
	// repeatsRow says that it changes what the part before it has found.
	repeatsRow bool
}

// parts returns one part, or two if an access reads many rows to change a few.
func (a *access) parts() []part {
	switch {
	case a.action == inserting:
		return []part{{access: a, verb: inserting, loops: a.changed, rows: 1}}
	case a.probes == 0:
		return nil
	case a.index == nil:
		return a.scanParts()
	}
	loops := a.probes
	if a.findsInOneOfAll() {
		loops /= float64(a.table.parts)
	}
	read := part{access: a, loops: loops, rows: a.rows / loops}
	// What counts is the heap pages. A scattered index has one for each entry, and an ordered one has at least one.
	if pages := a.heapPages / loops; a.isMeasured && !a.indexOnly && (a.table.isScattered(a.index) || pages < 1) {
		read.rows = pages
	} else if a.isMeasured && !a.indexOnly {
		read.rows = max(read.rows, 1)
	}
	switch {
	case a.action == reading:
		return []part{read}
	case a.rows-a.changed <= max(a.changed, a.probes):
		return []part{{access: a, verb: a.action, loops: loops, rows: a.changed / loops}}
	}
	return []part{read, {access: a, verb: a.action, loops: min(a.changed, loops), rows: max(a.changed/loops, 1), repeatsRow: true}}
}

// findsInOneOfAll reports whether prunes = false describes it, which takes all rows from one partition. Rows that
// lie in order in each of several are on more pages than that, and so become a loop.
func (a *access) findsInOneOfAll() bool {
	const several = 1.5
	return a.probesEveryPartition() && (a.isInOnePartition || a.table.isScattered(a.index) || a.rows*float64(a.table.parts) < several*a.probes)
}

func (a *access) scanParts() []part {
	const wholeTable = 0.9
	t, starts := a.table, a.probes/max(a.partitions, 1)
	scan := part{access: a, isScan: true, loops: a.heapPages / t.modelledPages()}
	// A LIMIT or a constant keeps a scan to the same few pages.
	switch pages := a.heapPages / starts; {
	case pages >= wholeTable*t.modelledPages():
	case t.parts > 1 && (float64(len(a.heaps)) > math.Ceil(a.partitions)):
		scan.loops, scan.isOnePartition = scan.loops*float64(t.parts), true
	case pages >= 1:
		scan.loops, scan.rows = starts, math.Round(pages)*t.rowsPerPage()
	}
	change := part{access: a, verb: a.action, loops: min(a.changed, starts), rows: max(a.changed/starts, 1)}
	switch {
	case a.action == reading:
		return []part{scan}
	case t.isScannedForOneRow():
		return []part{change}
	}
	return []part{scan, change}
}

// isScannedForOneRow is the model's own rule, by which an update of a tiny table scans it.
func (t *table) isScannedForOneRow() bool {
	const rowCost, probeCost = 0.0125, 8.3
	return !t.IsPartitioned && t.modelledPages()+float64(t.rows*rowCost) < probeCost
}

// pagesPerRow is roughly what one more row in each loop adds to a transaction's accesses.
func (p part) pagesPerRow() float64 {
	if p.index != nil && p.verb == reading && (p.indexOnly || !p.table.isScattered(p.index)) {
		return p.loops / p.table.rowsPerPage()
	}
	return p.loops
}

// A scenario's limits for one statement.
const mostRows, mostRefetches = 10_000_000, 1000

// describe returns the entry with whole counts, and as yet no key.
func (p part) describe(loops, rows int64) settings.Statement {
	const nearlyAll = 0.99
	s, name := settings.Statement{Loops: int(min(loops, mostRows)), Finds: 1, Prunes: true}, []string{p.table.label}
	if rows > 1 {
		s.Range = min(rows, mostRows/int64(s.Loops))
	}
	if p.verb == updating || p.verb == deleting || p.verb == inserting {
		s.Refetches = min(p.refetches, mostRefetches)
	}
	switch {
	case p.isScan:
		s.Scan, s.Range, s.OnePartition = name, int64(p.rows), p.isOnePartition
		return s
	case p.verb == inserting:
		s.Insert = name
		return s
	case p.verb == updating:
		s.Update, s.ChangesIndex = name, p.changesIndex
	case p.verb == deleting:
		s.Delete = name
	case p.verb == lockingForUpdate:
		s.Select, s.Lock = name, settings.ForUpdate
	case p.verb == lockingKey:
		s.Select, s.Lock = name, settings.ForKeyShare
	default:
		s.Select, s.IndexOnly = name, p.indexOnly
	}
	if p.verb != reading {
		s.NoRoom, s.AllVisible = hundredths(p.noRoom), hundredths(p.allVisible)
	}
	if p.rows < nearlyAll {
		s.Finds = exact.Round(p.rows, 2)
	}
	s.Index = 1 + max(slices.Index(p.table.Indexes, p.index), 0)
	s.Prunes = p.repeatsRow || !p.findsInOneOfAll()
	s.BeyondEnd = s.Finds < 1 && (p.key.beyondEnd || p.precedesInsert) || !s.Prunes && p.isInOnePartition
	return s
}

// placeKey writes which rows are drawn, where that is not evenly from all.
func (p part) placeKey(s *settings.Statement) {
	const nearlyAll, aboutEqual = 0.98, 1.2
	k, size, rows := p.key, p.table.groupRows(), float64(max(s.Range, 1))
	if k.newest {
		s.Newest = int64(rows)
		return
	}
	among, count := max(math.Round(k.among*size), 1), math.Ceil(min(k.count/max(p.table.groups, 1), 1e12))
	if count == 1 {
		among = 1
	}
	if among < nearlyAll*size {
		s.From, s.Among = int64(max(min(math.Round(k.from*size), size-among), 0)), int64(among)
	}
	if k.Skewed() && among > 1 {
		s.Keys, s.Scatter = k.Distribution, k.scatter
	}
	isCoarse := s.Keys.Shape == settings.Zipfian && (count*aboutEqual < among || count > among*aboutEqual) || 2*count*rows < among && !k.leader.isSet()
	if count > 1 && isCoarse {
		s.Distinct = int64(count)
	}
	if k.leading > 1 && s.Keys.Shape == settings.Zipfian && 2*k.leading*rows < among {
		s.Distinct, s.AnyRow = int64(k.leading), true
	}
}
