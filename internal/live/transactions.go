package live

import (
	"cmp"
	"math"
	"slices"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// describe returns the transaction, as several of one name if rounding its loops or rows would change its accesses by much.
func (t transaction) describe() (described []settings.Transaction) {
	const tolerated = 0.015
	statements, total := t.withRepeatsAdjacent(), 0.0
	for _, s := range statements {
		total += s.pages()
	}
	var counts []float64 // the loops and the rows of each part
	add := func(count, pagesEach float64) {
		if math.Abs(count-math.Round(count))*pagesEach <= tolerated*total {
			count = math.Round(count)
		}
		counts = append(counts, count)
	}
	for _, s := range statements {
		for _, p := range s.parts() {
			add(p.loops, p.pages()/max(p.loops, 1e-9))
			add(max(p.rows, 1), p.pagesPerRow())
		}
	}
	for _, h := range deal(counts) {
		w := transactionWriter{Transaction: settings.Transaction{Name: t.name, Weight: exact.Round(t.weight*h.share, 4), Autocommit: t.isAutocommit, Function: t.isBatched}}
		for _, s := range statements {
			h.counts = w.addStatement(s, h.counts)
		}
		if len(statements) == 0 { // as when a script's branches are all passed over
			w.addStatement(new(statement), nil)
		}
		described = append(described, w.Transaction)
	}
	return described
}

func (s *statement) parts() (parts []part) {
	for _, a := range s.accesses {
		parts = append(parts, a.parts()...)
	}
	return parts
}

func (a *access) hasKeyOf(other *access) bool {
	return a.table == other.table && a.key.identity != "" && a.key.identity == other.key.identity
}

// withRepeatsAdjacent moves a statement up to an earlier one with its key if another row of that table comes
// between them, as in a transfer between two accounts. same_row can only repeat the latest.
func (t transaction) withRepeatsAdjacent() (ordered []*statement) {
	for _, s := range t.statements {
		place := len(ordered)
		if len(s.accesses) > 0 {
			first := s.accesses[0]
			usesTable := func(earlier *statement) bool {
				return slices.ContainsFunc(earlier.accesses, func(a *access) bool { return a.table == first.table && !a.hasKeyOf(first) })
			}
			for i, earlier := range ordered {
				if slices.ContainsFunc(earlier.accesses, first.hasKeyOf) {
					if place = len(ordered); slices.ContainsFunc(ordered[i+1:], usesTable) {
						place = i + 1
					}
				}
			}
		}
		ordered = slices.Insert(ordered, place, s)
	}
	return ordered
}

// transactionWriter knows which earlier entries a key can come from.
type transactionWriter struct {
	settings.Transaction
	earlier []part // without the scans
}

// addStatement takes two counts for each part, and returns the rest.
func (w *transactionWriter) addStatement(s *statement, counts []int64) []int64 {
	start := len(w.Statements)
	for _, p := range s.parts() {
		loops, rows := counts[0], counts[1]
		if counts = counts[2:]; loops == 0 {
			continue
		}
		entry := p.describe(loops, rows)
		if entry.Joined = len(w.Statements) > start; !p.isScan {
			if p.verb != inserting {
				w.addKey(&entry, p)
			} else if own := w.latestOn(p.table); own != nil && own.verb == deleting {
				entry.SameRow = p.hasKeyOf(own.access)
			}
			w.earlier = append(w.earlier, p)
		}
		w.Statements = append(w.Statements, entry)
	}
	work := min(sim.Time(exact.Round(float64(s.work.total()), 2)), 100*sim.Second) / sim.Nanosecond * sim.Nanosecond
	if len(w.Statements) == start {
		w.Statements, work = append(w.Statements, settings.Statement{Finds: 1, Prunes: true}), max(work, sim.Microsecond)
	}
	w.Statements[start].CPU = work
	return counts
}

// latestOn returns the latest entry on a table, or on any if it is nil.
func (w *transactionWriter) latestOn(t *table) *part {
	for i := len(w.earlier) - 1; i >= 0; i-- {
		if t == nil || w.earlier[i].table == t {
			return &w.earlier[i]
		}
	}
	return nil
}

func (w *transactionWriter) addKey(entry *settings.Statement, p part) {
	origin, own := p.key.leader, w.latestOn(p.table)
	leader := w.latestOn(origin.table)
	if origin.table == nil && origin.column != "" && !entry.Joined {
		leader = nil // it is a column of a function or of a WITH, with no table before it
	}
	isOwnKey := leader != nil && leader == own && p.index != nil && p.index.IsUnique && cmp.Or(origin.column, p.index.Columns[0]) == p.index.Columns[0]
	if p.key.perClient {
		w.OwnGroup = cmp.Or(w.OwnGroup, p.table.label)
	}
	switch {
	case own != nil && (p.repeatsRow || p.hasKeyOf(own.access) || origin.isSet() && isOwnKey):
		// It finds a row only if the earlier entry did. One that has just been inserted was not there to be counted.
		if entry.SameRow = true; own.verb == inserting || entry.Finds >= 0.9*min(own.rows, 1) {
			entry.Finds, entry.BeyondEnd = 1, entry.BeyondEnd && !entry.Prunes
		} else {
			entry.Finds = exact.Round(entry.Finds/min(own.rows, 1), 2)
		}
	case origin.isNew:
		entry.Newest = max(entry.Range, 1)
	case origin.isSet() && leader != nil:
		if entry.Follows, entry.InOrder = leader.table.label, leader.table.isInOrderOf(origin.column); entry.InOrder {
			p.access = &access{route: p.route, key: key{from: p.key.from, among: p.key.among}} // the leader's rows have the skew
		}
		p.placeKey(entry)
	default:
		p.placeKey(entry)
		if origin.table != nil && origin.table.rows < p.key.count/2 && !p.key.Skewed() { // a scan of a small table leads to few keys
			entry.Distinct = int64(max(origin.table.rows, 1))
		}
	}
}
