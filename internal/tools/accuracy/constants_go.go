package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/sim"
)

var (
	timeUnits = map[string]sim.Time{
		"sim.Nanosecond": sim.Nanosecond, "sim.Microsecond": sim.Microsecond, "sim.Millisecond": sim.Millisecond,
		"sim.Second": sim.Second, "sim.Minute": sim.Minute, "sim.Hour": sim.Hour,
	}
	simName = regexp.MustCompile(`\bsim\.\w+`)
	// namesSource is a comment that rests on a measurement, or on a file of PostgreSQL or Linux.
	namesSource = regexp.MustCompile(`\bmeasured\b|\b\w+\.[ch]\b`)
	// saysOnlyOrigin is a sentence that the origin's column makes needless.
	saysOnlyOrigin = regexp.MustCompile(`\s*(It is an estimate|All are estimates)\.|^estimate: `)
)

// goConstants reads constants, and the times in package-level tables.
func goConstants(file, text string) (found []constant, _ error) {
	tree, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for node := range ast.Preorder(tree) {
		decl, ok := node.(*ast.GenDecl)
		if !ok || decl.Tok != token.CONST && decl.Tok != token.VAR {
			continue
		}
		for _, spec := range decl.Specs {
			spec := spec.(*ast.ValueSpec)
			own, shared := oneLine(spec.Doc.Text()+spec.Comment.Text()), oneLine(decl.Doc.Text())
			for i, value := range spec.Values {
				candidates := tableTimes(spec.Names[i].Name, value)
				if decl.Tok == token.CONST {
					candidates = []namedValue{{spec.Names[i].Name, value}}
				}
				for _, v := range candidates {
					if c := v.classify(own, shared); c.origin != "" {
						c.file = file
						found = append(found, c)
					}
				}
			}
		}
	}
	return found, nil
}

type namedValue struct {
	name  string
	value ast.Expr
}

// tableTimes returns the times in a table's keyed entries.
func tableTimes(name string, table ast.Expr) (times []namedValue) {
	literal, ok := table.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	for _, element := range literal.Elts {
		entry, ok := element.(*ast.KeyValueExpr)
		if !ok {
			continue
		}
		ast.Inspect(entry.Value, func(node ast.Node) bool {
			value, ok := node.(ast.Expr)
			if ok && timeOf(value) > 0 {
				times = append(times, namedValue{name + ", " + strings.TrimPrefix(types.ExprString(entry.Key), "settings."), value})
				return false
			}
			return true
		})
	}
	return times
}

// classify leaves the origin empty if v is neither fitted nor estimated.
// The comments are v's own, and that of its whole declaration.
func (v namedValue) classify(own, shared string) constant {
	c := constant{name: v.name, value: strings.ReplaceAll(types.ExprString(v.value), " * settings.", "")}
	time := timeOf(v.value)
	if time > 0 {
		c.value = time.String()
	}
	isCost := time > 0 || strings.HasSuffix(v.name, "Work")
	c.origin = originIn(own)
	// Where a declaration mixes a layout with estimates of work, the sizes are exact.
	if c.origin == "" && (isCost || !strings.Contains(shared, "layout")) {
		c.origin = originIn(shared)
	}
	if c.origin == "" && isCost && !namesSource.MatchString(own+" "+shared) {
		c.origin = estimated
	}
	c.note = strings.TrimPrefix(saysOnlyOrigin.ReplaceAllString(cmp.Or(own, shared), ""), v.name+" is ")
	return c
}

// timeOf evaluates an expression of numbers and units of time. For any other it returns 0.
func timeOf(value ast.Expr) sim.Time {
	text := types.ExprString(value)
	inTicks := simName.ReplaceAllStringFunc(text, func(name string) string {
		if unit, ok := timeUnits[name]; ok {
			return strconv.FormatInt(int64(unit), 10)
		}
		return name
	})
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, inTicks)
	if inTicks == text || err != nil || result.Value == nil {
		return 0
	}
	ticks, _ := strconv.ParseFloat(result.Value.String(), 64)
	return sim.Time(ticks)
}
