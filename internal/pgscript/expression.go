package pgscript

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// expression is a node of what follows \set or \if.
type expression struct {
	// name is an operator or a function, ":" and a variable, or empty for a constant.
	name      string
	arguments []expression
	constant  Value
	draw      int
}

var (
	token = regexp.MustCompile(`:?` + variableName + `|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|<<|>>|<=|>=|<>|!=|\S`)

	// levels has the operators as exprparse.y ranks them, loosest first.
	levels = [][]string{
		{"or"}, {"and"}, {"not"}, {"is", "isnull", "notnull"}, {"<", ">", "=", "<=", ">=", "<>", "!="},
		{"|", "#", "&", "<<", ">>", "~"}, {"+", "-"}, {"*", "/", "%"},
	}

	errSyntax = errors.New("the expression has a syntax error")
)

func levelOf(operator string) int {
	return slices.IndexFunc(levels, func(operators []string) bool { return slices.Contains(operators, operator) })
}

// parser keeps its first error, after which it sees no more tokens.
type parser struct {
	tokens []string
	draws  *int
	err    error
}

func (r *reader) expression(text string) (expression, error) {
	const mostTokens = 10_000 // bounds the recursion
	p := parser{tokens: token.FindAllString(text, mostTokens+1), draws: &r.draws}
	if len(p.tokens) > mostTokens {
		return expression{}, errors.New("the expression is too long")
	}
	e := p.above(-1)
	if len(p.tokens) > 0 {
		p.fail(errSyntax)
	}
	return e, p.err
}

func (p *parser) fail(err error) {
	if p.tokens = nil; p.err == nil {
		p.err = err
	}
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return strings.ToLower(p.tokens[0])
}

func (p *parser) take(wanted string) bool {
	if p.peek() != wanted {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(wanted string) {
	if !p.take(wanted) {
		p.fail(errSyntax)
	}
}

func call(name string, arguments ...expression) expression {
	return expression{name: name, arguments: arguments}
}

func constant(data any) expression { return expression{constant: Value{data: data}} }

// above reads an expression whose operators bind tighter than a level.
func (p *parser) above(level int) expression {
	e := p.operand()
	for operator := p.peek(); levelOf(operator) > level && operator != "not" && operator != "~"; operator = p.peek() {
		if p.take(operator); levelOf(operator) != levelOf("is") {
			e = call(operator, e, p.above(levelOf(operator)))
			continue
		}
		isNegated, other := operator == "notnull" || operator == "is" && p.take("not"), constant(nil)
		if operator == "is" {
			other = p.operand()
		}
		if e = call("is", e, other); isNegated {
			e = call("not", e)
		}
	}
	return e
}

func (p *parser) operand() expression {
	if len(p.tokens) == 0 {
		p.fail(errSyntax)
		return expression{}
	}
	written, name := p.tokens[0], p.peek()
	p.take(name)
	switch name {
	case "(":
		defer p.expect(")")
		return p.above(-1)
	case "+", "-":
		return call(name, constant(int64(0)), p.operand())
	case "~":
		return call("#", constant(int64(-1)), p.above(levelOf(name)))
	case "not":
		return call(name, p.above(levelOf(name)))
	case "case":
		return p.cases()
	}
	if len(name) > 1 && name[0] == ':' {
		return expression{name: written}
	}
	if p.take("(") {
		return p.function(name)
	}
	value, isConstant := Text(name).typed()
	if !isConstant {
		p.fail(errSyntax)
	}
	return expression{constant: value}
}

// cases has each condition and its result as arguments, and then the result for none.
func (p *parser) cases() expression {
	e, otherwise := call("case"), constant(nil)
	for p.take("when") {
		condition := p.above(-1)
		p.expect("then")
		e.arguments = append(e.arguments, condition, p.above(-1))
	}
	if p.take("else") {
		otherwise = p.above(-1)
	}
	p.expect("end")
	e.arguments = append(e.arguments, otherwise)
	return e
}

func (p *parser) function(name string) expression {
	e := call(name)
	for more := p.peek() != ")"; more; more = p.take(",") {
		e.arguments = append(e.arguments, p.above(-1))
	}
	p.expect(")")
	f, isKnown := functions[name]
	if shape, isRandom := randomFunctions[name]; isRandom {
		*p.draws++
		if f, e.draw = (function{least: 3, most: 3}), *p.draws; shape == settings.Uniform {
			f = function{least: 2, most: 2}
		}
	} else if !isKnown {
		p.fail(errors.New("the expression calls a function that pgbench does not have"))
	}
	if len(e.arguments) < f.least || len(e.arguments) > f.most {
		p.fail(fmt.Errorf("%s has the wrong number of arguments", name))
	}
	return e
}
