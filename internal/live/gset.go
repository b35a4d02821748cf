package live

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// resultColumn is a column that \gset stores.
type resultColumn struct {
	name   string
	origin origin
}

// storeResult sets the variables of \gset: from the query itself if it can be run, and else from the tables.
func (s *sampler) storeResult(ctx context.Context, q *sampledQuery, e *execution, command string) (err error) {
	if q.columns == nil {
		if q.columns, err = e.resultColumns(ctx, command); err != nil {
			return err
		}
	}
	row, err := e.resultRow(ctx, command)
	for i := 0; i < len(q.columns) && err == nil; i++ {
		c, value := q.columns[i], pgscript.Value{}
		if len(row) != len(q.columns) {
			value, err = e.standIn(ctx, c.origin)
			s.note(`%s: the query was not run, or found no row, so \gset stores stand-ins. A branch that depends on them may have the wrong share.`, q.place)
		} else if row[i] != nil {
			value = pgscript.Text(string(row[i]))
		}
		if c.origin.isSet() {
			value.Source.Result = c.origin
		}
		s.client.Variables[q.Prefix+c.name] = value
	}
	return err
}

func (e *execution) resultColumns(ctx context.Context, command string) (columns []resultColumn, err error) {
	fields, err := e.describe(ctx, command)
	isNew := e.root.Operation == "Insert" || slices.ContainsFunc(e.functionsIn(e.sql), func(f function) bool { return f.Name == "nextval" })
	for _, field := range fields {
		o := origin{isAny: len(e.arguments) > 0 && len(e.accesses) > 0, isNew: isNew}
		for _, a := range e.accesses {
			at := slices.IndexFunc(a.table.Columns, func(c column) bool { return c.Number == int(field.TableAttributeNumber) })
			if a.table.OID == int64(field.TableOID) && at >= 0 {
				o.table, o.column = a.table, a.table.Columns[at].Name
			}
		}
		columns = append(columns, resultColumn{field.Name, o})
	}
	return columns, err
}

var lockingClause = regexp.MustCompile(`(?is)\bfor\s+(no\s+key\s+update|update|key\s+share|share)\b(\s+of\s+[^\s,]+(\s*,\s*[^\s,]+)*)?(\s+nowait|\s+skip\s+locked)?`)

// resultRow returns the last row of a plain read, or of one that is plain without its FOR UPDATE. It returns nil for any other query.
func (e *execution) resultRow(ctx context.Context, command string) ([][]byte, error) {
	if !e.isMeasured {
		at := lockingClause.FindStringIndex(pgscript.Bare(e.sql))
		if at == nil || e.has("ModifyTable") {
			return nil, nil
		}
		command = e.withValues(e.sql[:at[0]] + e.sql[at[1]:])
		p, err := e.explain(ctx, command, false)
		if isRefusal(err) || err == nil && !e.isPlainRead(command, p) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	result, err := e.query(ctx, command)
	if err != nil || len(result.Rows) == 0 {
		return nil, err
	}
	return result.Rows[len(result.Rows)-1], nil
}

// standIn returns a value that a column could have: that of a row which the statement would find, or the latest key.
func (e *execution) standIn(ctx context.Context, o origin) (pgscript.Value, error) {
	if o.table == nil {
		return pgscript.Text("1"), nil
	}
	if low, high, err := e.rangeOf(ctx, o.table, o.column); err != nil || o.isNew && low <= high {
		return pgscript.Text(strconv.FormatFloat(high, 'f', -1, 64)), err
	}
	from := o.table.quoted()
	for n := range e.root.all() {
		if n.table == o.table && n.counted != nil && n.counted[0] > 0 {
			from = fmt.Sprintf("%s %s WHERE %s", relationName{n.Schema, n.Relation}.quoted(), quoteName(n.Alias), e.withValues(cmp.Or(n.condition(), "true")))
		}
	}
	value := "1"
	err := e.look(ctx, &value, fmt.Sprintf("to_json(%s::text) FROM %s LIMIT 1", o.column, from))
	return pgscript.Text(value), err
}
