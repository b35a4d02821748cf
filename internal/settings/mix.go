package settings

import (
	"cmp"
	"slices"
	"strings"
)

// Share returns how often a transaction is chosen.
func (w *Workload) Share(t *Transaction) float64 { return t.mixWeight() / w.totalWeight() }

func (t *Transaction) mixWeight() float64 {
	if t.Clients > 0 {
		return 0
	}
	return t.Weight
}

func (w *Workload) totalWeight() (total float64) {
	for i := range w.Transactions {
		total += w.Transactions[i].mixWeight()
	}
	return total
}

// DedicatedClients returns the connections that run one transaction each, beside a point's clients.
func (w *Workload) DedicatedClients() (clients int) {
	for i := 0; w.Dedicated && i < len(w.Transactions); i++ {
		clients += w.Transactions[i].Clients
	}
	return clients
}

// HasOwnGroups reports whether what a client asks for depends on its number.
func (w *Workload) HasOwnGroups() bool {
	return slices.ContainsFunc(w.Transactions, func(t Transaction) bool { return t.OwnGroup != "" })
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
func (t *Transaction) Writes() bool { return t.effects().Has(Writing) }

func (t *Transaction) effects() (all Effect) {
	for i := range t.Statements {
		for verb := range t.Statements[i].Actions() {
			all |= verb.Does
		}
	}
	return all
}

// Length returns roughly how many rows, and pages of whole tables, a transaction visits.
func (w *Workload) Length(t *Transaction) (visits float64) {
	for i := range t.Statements {
		s := &t.Statements[i]
		for verb, name := range s.Actions() {
			each := max(s.Range, 1)
			switch table := w.Table(name); {
			case table == nil:
			case verb.Does.Has(Scan, DDL):
				each = table.HeapPages(w.Scale)
			case !s.Prunes:
				each += int64(table.Parts()) - 1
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

// Has reports whether any statement has one of some effects.
func (w *Workload) Has(some ...Effect) bool {
	return slices.ContainsFunc(w.Transactions, func(t Transaction) bool { return t.effects().Has(some...) })
}

// Use is what the statements do to one table.
type Use struct {
	Effect
	IndexOnly bool
	// In a mean transaction: the heap pages that are reached by a drawn key or
	// by a scan, those of them that are changed, the changes that need index
	// entries even if HOT, and the inserted rows.
	Visits, Changes, IndexedChanges, Inserts float64
}

// UseOf returns what the statements do to a table.
func (w *Workload) UseOf(table *Table) (use Use) {
	weights := w.totalWeight()
	for i := range w.Transactions {
		transaction := &w.Transactions[i]
		for j := range transaction.Statements {
			s := &transaction.Statements[j]
			for verb, name := range s.Actions() {
				if strings.EqualFold(name, table.Name) {
					use.add(s, verb.Does, transaction.mixWeight()/weights, table, w.Scale)
				}
			}
		}
	}
	return use
}

func (u *Use) add(s *Statement, does Effect, share float64, table *Table, scale int) {
	u.Effect, u.IndexOnly = u.Effect|does, u.IndexOnly || s.IndexOnly
	times := float64(share * float64(s.Loops*s.Groups))
	perPage := int64(table.RowsPerPage)
	if table.IndexAt(s.Index-1).Order == RandomOrder {
		perPage = 1
	}
	pages := float64(float64(times*s.Finds) * float64(DivideUp(max(s.Range, 1), perPage)))
	switch {
	case does.Has(Scan):
		u.Visits += float64(times * float64(table.HeapPages(scale)))
	case does.Has(Insert):
		u.Inserts += float64(times * float64(max(s.Range, 1)))
	case does.Has(ByKey) && s.Newest == 0:
		if !s.SameRow {
			u.Visits += pages
		}
		if does.Has(Writing) {
			u.Changes += pages
		}
		if s.ChangesIndex {
			u.IndexedChanges += pages
		}
	}
}

// UpdatesOfHottestRow returns how often the mean transaction updates one row. It is rough.
func (w *Workload) UpdatesOfHottestRow() (most float64) {
	weights, updates := w.totalWeight(), map[*Table]float64{}
	for i := range w.Transactions {
		for j := range w.Transactions[i].Statements {
			s := &w.Transactions[i].Statements[j]
			for verb, name := range s.Actions() {
				if table := w.Table(name); verb.Does.Has(Update) && table != nil {
					rows := max(cmp.Or(s.Newest, s.Among, table.RowCount(w.Scale)), 1)
					if keys := cmp.Or(s.Keys, w.Keys); keys.Shape == Zipfian && keys.Parameter > 1 {
						rows = min(rows, 20) // the first key gets a twentieth of the draws or more
					}
					updates[table] += w.Transactions[i].mixWeight() / weights * float64(max(s.Range, 1)) * float64(s.Loops*s.Groups) / float64(rows)
					most = max(most, updates[table])
				}
			}
		}
	}
	return most
}
