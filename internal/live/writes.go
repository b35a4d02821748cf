package live

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// addChanges applies a node that changes or locks rows to the scans below it, which have their accesses already.
func (e *execution) addChanges(ctx context.Context, n *node) error {
	switch {
	case n.Type == "LockRows":
		e.apply(lockingForUpdate, n, func(*node) bool { return true })
	case n.Type != "ModifyTable" || n.table == nil:
	case n.Operation == "Insert":
		e.work.addTriggers(n, insertEvent)
		return e.addInsert(ctx, n)
	case n.Operation == "Delete":
		e.work.addTriggers(n, deleteEvent)
		return e.addReferrers(ctx, n.table, e.apply(deleting, n, n.modifies), 0)
	default:
		if e.work.addTriggers(n, updateEvent); n.Operation == "Merge" {
			e.note("MERGE is taken as an update of the rows that it matches.")
		}
		return e.addReferences(ctx, n.table, e.apply(updating, n, n.modifies), e.assignedValues(n.table))
	}
	return nil
}

// The bits of pg_trigger.tgtype.
const (
	insertEvent = 1 << (2 + iota)
	deleteEvent
	updateEvent
)

// refetches counts AFTER triggers' fetches of a row: one to queue them for an old row, and one for each that fires.
// Those of foreign keys do not fire for an update that keeps its keys.
func (t *table) refetches(what action) int {
	switch {
	case what == inserting:
		return len(t.RefersTo)
	case what == deleting && len(t.ReferredToBy) > 0:
		return 1 + len(t.ReferredToBy)
	case what == updating && len(t.RefersTo)+len(t.ReferredToBy) > 0:
		return 1
	}
	return 0
}

func (n *node) modifies(scan *node) bool {
	return scan.table == n.table && (scan.Alias == n.Alias || slices.ContainsFunc(n.Targets, func(t struct{ Alias string }) bool { return t.Alias == scan.Alias }))
}

// apply gives an action to the scans that feed a node, and returns the rows that it changes.
func (e *execution) apply(what action, n *node, isTarget func(*node) bool) (changed float64) {
	var visit func(*node)
	visit = func(below *node) {
		if a := e.byNode[below]; a != nil && a.action == reading && isTarget(below) {
			a.action, a.changed = what, min(a.changed, n.allRows())
			a.changesIndex = what == updating && e.changesIndex(a.table)
			changed, a.refetches = changed+a.changed, a.table.refetches(what)
		}
		for _, input := range below.inputs() {
			visit(input)
		}
	}
	visit(n)
	return changed
}

// A plan does not name the columns that an update sets, so they are looked for in its text.
var (
	setList    = regexp.MustCompile(`(?is)\bupdate\b.*?\bset\b`)
	setListEnd = regexp.MustCompile(`(?i)\b(where|from|returning)\b|$`)
	assigned   = regexp.MustCompile(`(?:^|,)\s*(\(_*\)|[^\s,=]+)\s*=\s*([^,]*)`)
	anyName    = regexp.MustCompile(identifier)
)

// assignedValues returns what an update puts into each column that it sets.
func (e *execution) assignedValues(t *table) map[string]string {
	values := map[string]string{}
	for _, start := range setList.FindAllStringIndex(pgscript.Bare(e.sql), -1) {
		list := e.sql[start[1]:]
		outside := outermost(list)
		outside = outside[:setListEnd.FindStringIndex(outside)[0]]
		for _, at := range assigned.FindAllStringSubmatchIndex(outside, -1) {
			for _, name := range anyName.FindAllString(list[at[2]:at[3]], -1) {
				if i := slices.IndexFunc(t.Columns, func(c column) bool { return unquote(c.Name) == unquote(name) }); i >= 0 {
					values[t.Columns[i].Name] = strings.TrimSpace(list[at[4]:at[5]])
				}
			}
		}
	}
	return values
}

// changesIndex reports whether the statement sets a column that an index holds, or is built on.
func (e *execution) changesIndex(t *table) bool {
	values := e.assignedValues(t)
	return slices.ContainsFunc(t.Indexes, func(x *index) bool {
		names := anyName.FindAllString(pgscript.Bare(strings.Join(x.Columns, ",")+","+x.Predicate), -1)
		return slices.ContainsFunc(names, func(name string) bool { return values[name] != "" })
	})
}

// equalities returns the clauses that find the row whose columns have the values of other columns.
func equalities(columns, from []string, values map[string]string) (clauses []clause) {
	for i, name := range from {
		if value, isSet := values[name]; isSet {
			clauses = append(clauses, clause{columns[i], "=", value})
		}
	}
	return clauses
}

func (e *execution) addInsert(ctx context.Context, n *node) error {
	t, rows, values := n.table, n.allRows(), map[string]string{}
	if inputs := n.inputs(); len(inputs) > 0 && len(inputs[0].Output) == len(t.Columns) {
		for i, value := range inputs[0].Output {
			values[t.Columns[i].Name] = value
		}
	}
	if n.OnConflict != "" && len(t.Indexes) > 0 {
		conflicts, err := e.addConflicts(ctx, n, values)
		if err != nil {
			return err
		}
		rows = float64(rows) - conflicts
	}
	a := &access{route: route{table: t, action: inserting}, amounts: amounts{changed: rows}, refetches: t.refetches(inserting)}
	if n.OnConflict != "" {
		a.refetches++ // heap_finish_speculative
	}
	for i, x := range t.Indexes {
		clauses := equalities(x.Columns[:x.KeyColumns], x.Columns[:x.KeyColumns], values)
		if i == 0 {
			a.terms = e.termsOf(clauses)
		}
		a.entries = append(a.entries, e.termsOf(clauses))
	}
	e.accesses = append(e.accesses, a)
	return e.addReferences(ctx, t, rows, values)
}

// addConflicts adds ON CONFLICT's look-up, and returns the rows that it finds.
func (e *execution) addConflicts(ctx context.Context, n *node, values map[string]string) (float64, error) {
	t, x := n.table, n.table.Indexes[0]
	if len(n.Arbiters) > 0 && t.indexNamed(n.Arbiters[0]) != nil {
		x = t.indexNamed(n.Arbiters[0])
	}
	clauses := equalities(x.Columns[:x.KeyColumns], x.Columns[:x.KeyColumns], values)
	conditions, share := []string{"true"}, t.UpdateShare
	for _, c := range clauses {
		conditions = append(conditions, c.column+" = "+c.value)
	}
	if len(clauses) == x.KeyColumns {
		counted, err := e.count(ctx, t.quoted(), "", strings.Join(conditions, " AND "), "")
		if err != nil {
			return 0, err
		} else if counted != nil {
			share = min(counted[0], 1)
		}
	}
	a := e.addLookUp(t, x, reading, n.allRows(), share, clauses)
	if a.precedesInsert = true; n.OnConflict == "UPDATE" {
		a.action, a.changesIndex, a.refetches = updating, e.changesIndex(t), t.refetches(updating)
	}
	return a.rows, nil
}

func (e *execution) addLookUp(t *table, x *index, what action, probes, rowsEach float64, clauses []clause) *access {
	a := &access{route: route{table: t, index: x, action: what}, terms: e.termsOf(clauses), heaps: map[string]bool{}}
	a.amounts = amounts{probes: probes, rows: probes * rowsEach, changed: probes * rowsEach, partitions: 1}
	if x == nil {
		a.heapPages = probes * t.pages
	} else if !slices.Contains(x.Columns, t.PartitionKey) {
		a.probes, a.partitions = probes*float64(t.parts), float64(t.parts)
	}
	e.accesses = append(e.accesses, a)
	return a
}

// addReferences adds the checks of the foreign keys whose columns get values. No plan shows those.
func (e *execution) addReferences(ctx context.Context, t *table, rows float64, values map[string]string) error {
	for _, reference := range t.RefersTo {
		clauses := equalities(reference.Other, reference.Own, values)
		if len(clauses) == 0 || slices.ContainsFunc(clauses, func(c clause) bool { return strings.HasPrefix(strings.ToUpper(c.value), "NULL") }) {
			continue
		}
		parent, err := e.tableOf(ctx, reference.relationName)
		if err != nil {
			return err
		}
		if parent != nil {
			e.addLookUp(parent, parent.indexOn(reference.Other...), lockingKey, rows, 1, clauses)
		}
	}
	return nil
}

// addReferrers adds the search for rows that refer to deleted ones, and what ON DELETE does to them.
func (e *execution) addReferrers(ctx context.Context, t *table, rows float64, depth int) error {
	const deepest = 3 // a table can refer to itself
	for _, reference := range t.ReferredToBy {
		child, err := e.tableOf(ctx, reference.relationName)
		if err != nil {
			return err
		}
		if child == nil || depth > deepest || depth > 0 && child == t {
			continue
		}
		what, rowsEach := reading, 0.0
		switch reference.OnDelete {
		case "c":
			what, rowsEach = deleting, child.rows/max(t.rows, 1)
		case "n", "d":
			what, rowsEach = updating, child.rows/max(t.rows, 1)
		}
		a := e.addLookUp(child, child.indexOn(reference.Other...), what, rows, rowsEach, nil)
		a.terms = []term{{clause: clause{column: reference.Other[0]}, origin: origin{table: t, column: reference.Own[0]}}}
		if a.changesIndex = what == updating; what == deleting {
			if err := e.addReferrers(ctx, child, a.rows, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
