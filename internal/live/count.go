package live

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A write is never run. To learn what its scans would find, their conditions are put into queries that only count.

// mostCounted bounds the rows that one count reads.
const mostCounted = 100_000

func (e *execution) countScans(ctx context.Context) error {
	for n := range e.root.all() {
		if !n.isScan() || n.condition() == "" && n.table.rows > mostCounted/10 {
			continue
		}
		var err error
		if n.counted, err = e.count(ctx, "ONLY "+relationName{n.Schema, n.Relation}.quoted(), n.Alias, n.condition(), n.Filter); err != nil {
			return err
		}
	}
	return nil
}

// count returns the rows that meet a condition, and those of them that pass a filter. It returns nil if they cannot be counted alone.
func (e *execution) count(ctx context.Context, from, alias, condition, filter string) (counted *[2]float64, err error) {
	if !e.isSelfContained(filter, alias) {
		filter = ""
	}
	if !e.isSelfContained(condition, alias) {
		return nil, nil
	}
	err = e.look(ctx, &counted, fmt.Sprintf("json_build_array(count(*), count(*) FILTER (WHERE passes)) FROM (SELECT %s AS passes FROM %s %s WHERE %s LIMIT %d) found",
		e.withValues(cmp.Or(filter, "true")), from, quoteName(cmp.Or(alias, "t")), e.withValues(cmp.Or(condition, "true")), mostCounted))
	return counted, err
}

// isSelfContained reports whether an expression needs only one table and the script's values, and is safe to work out.
func (e *execution) isSelfContained(expression, alias string) bool {
	return e.arguments != nil && !e.isVolatile(expression) && !e.usesSubquery(expression) &&
		!slices.ContainsFunc(references(expression), func(reference [2]string) bool { return reference[0] != alias })
}

var subquery = regexp.MustCompile(`\b(Sub|Init)Plan \d`)

// usesSubquery has to look at the plan, since through 16 a subquery's result is written like a parameter.
func (e *execution) usesSubquery(expression string) bool {
	numbers := parametersIn(expression)
	for n := range e.root.all() {
		if _, returned, has := strings.Cut(n.SubplanName, "returns"); has && slices.ContainsFunc(parametersIn(returned), func(number int) bool { return slices.Contains(numbers, number) }) {
			return true
		}
	}
	return subquery.MatchString(expression) || slices.Contains(numbers, 0)
}

// withValues puts the script's values in place of an expression's parameters.
func (e *execution) withValues(expression string) string {
	return replaceParameters(expression, func(number int) string {
		if number < 1 || number > len(e.arguments) {
			return "NULL"
		} else if number > len(e.types) {
			return e.arguments[number-1].String() // as the simple protocol does
		}
		return "CAST(" + literalOf(e.arguments[number-1]) + " AS " + e.types[number-1] + ")"
	})
}
