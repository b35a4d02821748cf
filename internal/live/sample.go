package live

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
	"github.com/bufsim/bufsim/internal/settings"
)

// sampledQuery is what is kept of a script's query between turns.
type sampledQuery struct {
	*pgscript.Query
	place  string
	latest *statement
	// name and types are those of its prepared statement, if it has one.
	name      string
	types     []string
	isSimple  bool
	isTooSlow bool // to be run
	samples   int
	pages     float64 // that its samples have cost the server
	columns   []resultColumn
}

const (
	// customPlans is how often a prepared statement is planned for its values before the server considers a generic plan.
	customPlans = 5
	// mostPages is what the samples of one query may read, beyond its first few.
	mostPages = 100_000
)

func literalOf(v pgscript.Value) string {
	if v.IsNull() {
		return "NULL"
	}
	return quoteLiteral(v.String())
}

// prepare returns the name of a new prepared statement.
func (s *session) prepare(ctx context.Context, sql string, types []string) (name, prefix string, err error) {
	s.prepared++
	name = fmt.Sprintf("bufsim_%d", s.prepared)
	if prefix = "PREPARE " + name; len(types) > 0 {
		prefix += "(" + strings.Join(types, ", ") + ")"
	}
	prefix += " AS "
	_, err = s.query(ctx, prefix+sql)
	return name, prefix, err
}

// prepareHarmless gives a parameter its domain's base type if the domain's checks are volatile, since even EXPLAIN EXECUTE would run them.
func (im *importer) prepareHarmless(ctx context.Context, sql string, types []string) (name, prefix string, err error) {
	if name, prefix, err = im.prepare(ctx, sql, types); err != nil || len(im.hiders) == 0 {
		return name, prefix, err
	}
	if types, err = im.parameterTypes(ctx, name); err != nil {
		return "", "", err
	}
	i := slices.IndexFunc(types, im.namesHider)
	if i < 0 {
		return name, prefix, nil
	}
	var base string
	if err := im.queryJSON(ctx, &base, "SELECT "+ownMark+" to_json(typbasetype::regtype::text) FROM pg_type WHERE oid = $1::regtype AND typtype = 'd'", types[i]); err != nil {
		return "", "", err
	} else if base == "" {
		return "", "", &serverError{code: notSupported, advice: "a parameter's type has a volatile check"}
	}
	types[i] = base
	return im.prepareHarmless(ctx, sql, types)
}

func (s *session) parameterTypes(ctx context.Context, name string) (types []string, err error) {
	err = s.queryJSON(ctx, &types, "SELECT "+ownMark+" to_json(parameter_types::text[]) FROM pg_prepared_statements WHERE name = $1", name)
	return types, err
}

func executeCommand(name string, values []string) string {
	if len(values) == 0 {
		return "EXECUTE " + name
	}
	return "EXECUTE " + name + "(" + strings.Join(values, ", ") + ")"
}

// command returns what EXPLAIN is given. It prepares the query as pgbench would, so that the server chooses the same plan.
func (s *sampler) command(ctx context.Context, q *sampledQuery, bound pgscript.Bound) (command string, err error) {
	isNew := q.name == "" && !q.isSimple
	if isNew {
		if q.isSimple = s.request.Simple || bound.IsSimpleOnly; !q.isSimple {
			if q.name, _, err = s.prepareHarmless(ctx, bound.Prepared, nil); err == nil {
				q.types, err = s.parameterTypes(ctx, q.name)
			}
			if q.isSimple = err != nil; err != nil && !isRefusal(err) {
				return "", err
			}
		}
	}
	if q.isSimple {
		return bound.Simple, nil
	}
	var values []string
	for _, argument := range bound.Arguments {
		values = append(values, literalOf(argument))
	}
	command = executeCommand(q.name, values)
	for i := 0; isNew && i < customPlans && err == nil; i++ {
		_, err = s.explain(ctx, command, false)
	}
	return command, err
}

func (s *sampler) sampleQuery(ctx context.Context, q *sampledQuery, bound pgscript.Bound) error {
	isSettled := q.samples > 0 && len(bound.Arguments) == 0 || q.samples >= customPlans && q.pages > mostPages
	if isSettled {
		return nil // and any variables that it sets keep their values
	}
	command, err := s.command(ctx, q, bound)
	e := &execution{importer: s.importer, sql: bound.Prepared, arguments: append([]pgscript.Value{}, bound.Arguments...), types: q.types}
	if err == nil {
		e.plan, err = s.explain(ctx, command, false)
	}
	if sqlState(err) == syntaxError && bound.Undefined != "" {
		return pgscript.UndefinedError(bound.Undefined)
	} else if err != nil {
		return err
	}
	if q.isSimple && !s.request.Simple {
		s.Workload.Protocol = settings.Simple
		s.note("%s cannot be prepared, so the protocol is simple.", q.place)
	}
	if err := e.measure(ctx, q, command, bound.Simple); err != nil {
		return err
	}
	sample, err := e.translate(ctx)
	if err != nil {
		return err
	}
	if err := e.addPlanning(ctx, q, command, sample); err != nil {
		return err
	}
	q.samples, q.pages = q.samples+1, q.pages+sample.pages()
	if s.add(q, bound, sample); q.Stores {
		return s.storeResult(ctx, q, e, command)
	}
	return nil
}

// measure runs a plain read. Of any other query it counts what it can, and estimates the rest.
func (e *execution) measure(ctx context.Context, q *sampledQuery, command, text string) error {
	if !q.isTooSlow && e.isPlainRead(text, e.plan) {
		measured, err := e.explain(ctx, command, true)
		if err == nil {
			e.plan = measured
		}
		if q.isTooSlow = sqlState(err) == queryCanceled; !q.isTooSlow {
			return err
		}
		e.warn("%s: it takes over 10 s, so its rows are the planner's estimates", q.place)
	}
	if !q.isTooSlow {
		if err := e.countScans(ctx); err != nil {
			return err
		}
	}
	new(estimator).estimate(e.plan)
	return nil
}
