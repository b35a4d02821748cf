package live

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// term is a clause of a look-up, with where its value comes from.
type term struct {
	clause
	// sources are those of the variables that may be in the value. Further samples narrow them down.
	sources []pgscript.Source
	// others are those of all the statement's variables, in case the planner has folded one into a constant.
	others []pgscript.Source
	// formula is the value with %s for its one variable, if it rises with that.
	formula string
	origin  origin
	// isOpaque says that it varies, in a way that the plan does not show.
	isOpaque bool
	// seen has some samples of an opaque value.
	seen []string
}

// origin is a column that a key is read from, by a join or \gset. With no table, it is any row that was read before.
type origin struct {
	table        *table
	column       string
	isAny, isNew bool
}

func (o origin) isSet() bool { return o != origin{} }

var (
	constantValue = regexp.MustCompile(`^\(*(?:'(.*)'|(-?[\d.]+))\)*(::[\w ]+)?$`)
	// unordered matches a remainder, a function or the like, which may not keep the order of its argument.
	unordered   = regexp.MustCompile(`%|\|\||#|\w\([^)]`)
	risesAlways = regexp.MustCompile(`(?i)\b(nextval|currval|lastval|now|\w+_timestamp|uuidv7)\(|\b(current_|local)(timestamp|date)\b`)
	randomValue = regexp.MustCompile(`random|uuid_generate|uuidv4|"\*VALUES\*`)
)

func (e *execution) termsOf(clauses []clause) (terms []term) {
	for _, c := range clauses {
		t := term{clause: c}
		bare, numbers := pgscript.Bare(c.value), parametersIn(c.value)
		for _, argument := range e.arguments {
			t.others = append(t.others, argument.Source)
		}
		switch read := references(c.value); {
		case randomValue.MatchString(bare):
			t.isOpaque = true
		case len(read) > 0:
			t.origin = origin{table: e.tableCalled(read[0][0]), column: read[0][1], isAny: true}
		case e.usesSubquery(c.value):
			t.origin.isAny = true
		case e.arguments == nil:
			t.isOpaque = len(numbers) > 0
		case len(numbers) > 0:
			e.traceParameters(&t, numbers)
		case c.isList():
			t.isOpaque = len(e.arguments) > 0
		default:
			e.traceConstant(&t)
		}
		terms = append(terms, t)
	}
	return terms
}

func (e *execution) traceParameters(t *term, numbers []int) {
	widest := 0
	for _, number := range numbers {
		if number > len(e.arguments) {
			continue
		}
		if source := e.arguments[number-1].Source; widest == 0 || source.Count > t.sources[0].Count || source.Result != nil {
			widest, t.sources = number, []pgscript.Source{source}
		}
	}
	if t.isList() {
		t.formula = "%s"
	} else if !unordered.MatchString(pgscript.Bare(t.value)) && len(e.types) >= widest && widest > 0 {
		const mark = "\x00"
		marked := replaceParameters(t.value, func(number int) string {
			if number == widest {
				return "CAST(" + mark + " AS " + e.types[number-1] + ")"
			}
			return fmt.Sprintf("$%d", number)
		})
		if t.formula = strings.NewReplacer("%", "%%", mark, "%[1]s").Replace(e.withValues(marked)); t.value == fmt.Sprintf("$%d", widest) {
			t.formula = "%s"
		}
	}
	t.value = e.withValues(t.value) // so that samples which differ show it
}

// traceConstant finds the variable in a plan that was made for its value.
func (e *execution) traceConstant(t *term) {
	found := constantValue.FindStringSubmatch(t.value)
	for _, argument := range e.arguments {
		if found != nil && argument.String() == found[1]+found[2] {
			t.sources, t.formula = append(t.sources, argument.Source), "%s"
		}
	}
}

func narrowAll(terms, others []term) {
	for i := range min(len(terms), len(others)) {
		terms[i].narrow(others[i])
	}
}

// narrow takes in the same term of another sample.
func (t *term) narrow(other term) {
	t.sources = slices.DeleteFunc(t.sources, func(s pgscript.Source) bool {
		return !slices.ContainsFunc(other.sources, func(o pgscript.Source) bool { return o.Draw == s.Draw && o.Result == s.Result })
	})
	t.isOpaque = t.isOpaque || t.value != other.value && !t.source().Varies() && t.source().Result == nil
	if t.isOpaque && len(t.seen) < mostSeen {
		t.seen = append(t.seen, other.value)
	}
}

const mostSeen = 24

func (t *term) source() pgscript.Source {
	if len(t.sources) == 0 {
		return pgscript.Source{}
	}
	return t.sources[0]
}

// leader returns the column that the value is read from, if it is.
func (t *term) leader() origin {
	if o, is := t.source().Result.(origin); is {
		return o
	}
	return t.origin
}

func (t *term) varies() bool { return t.isOpaque || t.source().Varies() || t.leader().isSet() }

// rises reports whether each inserted value is above those before it.
func (t *term) rises() bool {
	isNew := func(s pgscript.Source) bool { o, _ := s.Result.(origin); return o.isNew }
	return risesAlways.MatchString(pgscript.Bare(t.value)) && !t.source().Varies() || t.leader().isNew || t.isOpaque && slices.ContainsFunc(t.others, isNew)
}
