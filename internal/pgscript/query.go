package pgscript

import (
	"fmt"
	"regexp"
	"strings"
)

// Query is one SQL command, without its comments.
type Query struct {
	Line int
	// Stores says that \gset or \aset puts its columns into variables, whose names start with Prefix.
	Stores bool
	Prefix string
	// Batched says that it is sent along with others, in a pipeline or after \;.
	Batched bool

	text string
}

// Variables are a client's, by name.
type Variables map[string]Value

// Bound is a query with its variables' values.
type Bound struct {
	// Prepared has $1, $2 and so on for the Arguments, and Simple has their values.
	Prepared, Simple string
	Arguments        []Value
	// IsSimpleOnly says that a variable stands in a quote or is part of a name, where no parameter can.
	IsSimpleOnly bool
	// Undefined is the first name after a colon that is no variable. As in pgbench, it stays as it is.
	Undefined string
}

var reference = regexp.MustCompile(`(\w?):+(` + variableName + `)`)

// Bind replaces the variables, which pgbench does even inside quotes.
func (q *Query) Bind(variables Variables) (b Bound) {
	var prepared, simple strings.Builder
	bare, done := Bare(q.text), 0
	for _, at := range reference.FindAllStringSubmatchIndex(q.text, -1) {
		colon, end := at[3], at[5]
		name := q.text[colon+1 : end]
		value, isDefined := variables[name]
		if !isDefined {
			if b.Undefined == "" && bare[colon] == ':' && name[0] != ':' {
				b.Undefined = name
			}
			continue
		}
		b.Arguments = append(b.Arguments, value)
		b.IsSimpleOnly = b.IsSimpleOnly || bare[colon] != ':' || at[2] < colon
		fmt.Fprintf(&prepared, "%s$%d", q.text[done:colon], len(b.Arguments))
		simple.WriteString(q.text[done:colon] + value.String())
		done = end
	}
	b.Prepared, b.Simple = prepared.String()+q.text[done:], simple.String()+q.text[done:]
	return b
}
