package settings

import (
	"slices"
	"strings"
)

// Share returns how often a transaction is chosen.
func (w *Workload) Share(t *Transaction) float64 {
	var weights float64
	for i := range w.Transactions {
		weights += w.Transactions[i].Weight
	}
	return t.Weight / weights
}

// Throughput converts transactions a second to the workload's unit.
func (w *Workload) Throughput(perSecond float64) float64 {
	if w.Unit == NOTPM {
		return float64(float64(60*w.Share(&w.Transactions[0])) * perSecond)
	}
	return perSecond
}

// Terminals returns how many users take turns at so many connections.
func (w *Workload) Terminals(clients int) int {
	if w.TerminalsPerScale > 0 {
		return w.TerminalsPerScale * w.Scale
	}
	return clients
}

// Writes reports whether the transaction changes anything.
func (t *Transaction) Writes() bool {
	return slices.ContainsFunc(t.Statements, func(s Statement) bool {
		return slices.ContainsFunc(s.Actions(), func(a Action) bool { return a.Verb.Writes() })
	})
}

// Length returns roughly how many rows, and pages of whole tables, a transaction visits.
func (w *Workload) Length(t *Transaction) (visits float64) {
	for _, s := range t.Statements {
		for _, action := range s.Actions() {
			each := max(s.Range, 1)
			if table := w.Table(action.Table); table != nil && (action.Verb == Scan || action.Verb.IsDDL()) {
				each = table.HeapPages(w.Scale)
			}
			visits += float64(float64(each) * float64(s.Loops*s.Groups))
		}
	}
	return visits
}

// DirtiesPages reports whether any page can change, if only by a hint bit.
func (w *Workload) DirtiesPages() bool {
	return slices.ContainsFunc(w.Transactions, func(t Transaction) bool { return t.Writes() }) ||
		slices.ContainsFunc(w.Tables, func(t Table) bool { return t.XidsPerRow > 0 })
}

// Has reports whether any statement has one of some verbs.
func (w *Workload) Has(verbs ...Verb) bool {
	return slices.ContainsFunc(w.Tables, func(t Table) bool {
		use := w.UseOf(&t)
		return use.Has(verbs...)
	})
}

// Use is what the statements do to one table.
type Use struct {
	Verbs []Verb
	// In a mean transaction: the heap pages that are reached by a drawn key or
	// by a scan, those of them that are changed, the changes that need index
	// entries even if HOT, and the inserted rows.
	Visits, Changes, IndexedChanges, Inserts float64
}

// Has reports whether any of some verbs is used.
func (u *Use) Has(verbs ...Verb) bool {
	return slices.ContainsFunc(verbs, func(v Verb) bool { return slices.Contains(u.Verbs, v) })
}

// UseOf returns what the statements do to a table.
func (w *Workload) UseOf(table *Table) (use Use) {
	for i := range w.Transactions {
		transaction := &w.Transactions[i]
		for _, s := range transaction.Statements {
			for _, action := range s.Actions() {
				if strings.EqualFold(action.Table, table.Name) {
					use.add(&s, action.Verb, w.Share(transaction), table, w.Scale)
				}
			}
		}
	}
	return use
}

func (u *Use) add(s *Statement, verb Verb, share float64, table *Table, scale int) {
	u.Verbs = append(u.Verbs, verb)
	times := float64(share * float64(s.Loops*s.Groups))
	pages := float64(times * float64(divideUp(max(s.Range, 1), int64(table.RowsPerPage))))
	switch {
	case verb == Scan:
		u.Visits += float64(times * float64(table.HeapPages(scale)))
	case verb == Insert:
		u.Inserts += float64(times * float64(max(s.Range, 1)))
	case verb.FindsRows() && s.Newest == 0:
		if !s.SameRow {
			u.Visits += pages
		}
		if verb != Select {
			u.Changes += pages
		}
		if s.ChangesIndex {
			u.IndexedChanges += pages
		}
	}
}
