package live

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/pgscript"
)

// clause is one comparison in a plan's condition. EXPLAIN puts each in parentheses, and an index's column on the left.
type clause struct {
	// column is the name on the left or, for an expression, its text.
	column, operator, value string
}

var (
	comparison      = regexp.MustCompile(` ([<>=~@&|?!*-]+) `)
	columnReference = regexp.MustCompile(`(` + identifier + `)\.(` + identifier + `)(\(?)`)
	plainColumn     = regexp.MustCompile(`^\(?` + identifier + `\.(` + identifier + `)\)?(::[\w ]+)?$`)
	parameter       = regexp.MustCompile(`\$(\d+)`)
)

// outermost blanks all that is in quotes, parentheses or brackets, and keeps the offsets. It stops at a parenthesis that was opened earlier.
func outermost(text string) string {
	var out strings.Builder
	depth := 0
	for piece := range pgscript.Pieces(text) {
		if piece.Text == ")" || piece.Text == "]" {
			if depth--; depth < 0 {
				break
			}
		}
		if depth > 0 || piece.Kind != pgscript.Code {
			out.WriteString(strings.Repeat("_", len(piece.Text)))
		} else {
			out.WriteString(piece.Text)
		}
		if piece.Text == "(" || piece.Text == "[" {
			depth++
		}
	}
	return out.String()
}

// clausesOf returns the comparisons that a condition joins with AND.
func clausesOf(condition string) []clause {
	outside := outermost(condition)
	if len(condition) > 2 && strings.Trim(outside, "_") == outside && strings.ReplaceAll(outside, "_", "") == "()" {
		return clausesOf(condition[1 : len(condition)-1])
	}
	if at := strings.Index(outside, " AND "); at >= 0 {
		return append(clausesOf(condition[:at]), clausesOf(condition[at+len(" AND "):])...)
	}
	at := comparison.FindStringSubmatchIndex(outside)
	if at == nil || strings.Contains(outside, " OR ") {
		return nil
	}
	c := clause{condition[:at[0]], condition[at[2]:at[3]], condition[at[1]:]}
	if found := plainColumn.FindStringSubmatch(c.column); found != nil {
		c.column = found[1]
	}
	return []clause{c}
}

func (c clause) isList() bool { return strings.HasPrefix(c.value, "ANY (") }

// references returns the aliases and columns in an expression.
func references(expression string) (found [][2]string) {
	for _, match := range columnReference.FindAllStringSubmatch(pgscript.Bare(expression), -1) {
		if isFunction := match[3] != ""; !isFunction {
			found = append(found, [2]string{unquote(match[1]), match[2]})
		}
	}
	return found
}

// parametersIn returns the numbers after the dollar signs of an expression.
func parametersIn(expression string) (numbers []int) {
	replaceParameters(expression, func(number int) string {
		numbers = append(numbers, number)
		return ""
	})
	return numbers
}

func replaceParameters(expression string, with func(number int) string) string {
	var out strings.Builder
	done := 0
	for _, at := range parameter.FindAllStringSubmatchIndex(pgscript.Bare(expression), -1) {
		number, _ := strconv.Atoi(expression[at[2]:at[3]])
		out.WriteString(expression[done:at[0]] + with(number))
		done = at[1]
	}
	return out.String() + expression[done:]
}
