package basis

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var simulator = []string{
	"model", "policies", "internal/kernel", "internal/dynahash", "internal/postgres", "internal/workload", "internal/simulation",
	"internal/settings/verbs.go",
}

// exempt has the constants and functions whose numbers say nothing of the simulated system.
var exempt = map[string]string{
	"model/cache/array.go longAgo":                             "earlier than any run",
	"model/storage/steady.go estimateRates":                    "half a page keeps a rate above 0",
	"model/storage/steady.go nearlyNone":                       "prevents a division by 0",
	"model/storage/steady.go solve":                            "the ends of a bisection",
	"model/storage/steady.go draw":                             "the middle of a quantile",
	"model/cache/memory.go NewMemory":                          "the middle of a quantile",
	"internal/postgres/access/past.go longestPast":             "keeps xids within 32 bits",
	"internal/postgres/checkpointer/cycle.go Cycle":            "the tolerance of a bisection",
	"model/storage/writeback.go meanStay":                      "a mean is half of the range",
	"internal/postgres/checkpointer/checkpointer.go nearlyDue": "how often to look at the schedule",
	"internal/postgres/checkpointer/miniature.go Scale":        "the middle of a stretch, a first guess, and a nap that is not empty",
	"internal/postgres/vacuum/autovacuum.go Period":            "how soon to go on after a pause",
	"internal/workload/resident.go runResident":                "longer than a measurement's last window",
	"internal/simulation/batches.go shortestBatch":             "keeps a batch from being empty",
	"internal/simulation/memory.go highestRate":                "sizes the host's memory",
	"internal/simulation/slow.go settle":                       "the middle of a repeat's phase",
	"internal/simulation/stall.go stallTime":                   "when to give up",
	"internal/simulation/stall.go newWatchdog":                 "when to give up",
	"internal/simulation/world.go runUntil":                    "how often to look for an interrupt",
}

func TestEveryTimeAndFractionHasItsOrigin(t *testing.T) {
	checkout, needed := os.DirFS("../.."), map[string]bool{}
	visit := func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(checkout, file)
		if err != nil {
			return err
		}
		for _, f := range undeclared(t, string(text)) {
			i := slices.IndexFunc(f.within, func(name string) bool { return exempt[file+" "+name] != "" })
			if i >= 0 {
				needed[file+" "+f.within[i]] = true
				continue
			}
			t.Errorf("%s:%v: declare it as a package-level variable with basis.Estimated, Fitted or Sourced; a mere limit belongs in this test's exempt", file, f)
		}
		return nil
	}
	for _, root := range simulator {
		if err := fs.WalkDir(checkout, root, visit); err != nil {
			t.Fatal(err)
		}
	}
	for place := range exempt {
		if !needed[place] {
			t.Errorf("%s no longer needs to be exempt", place)
		}
	}
}

func TestUndeclaredFiguresAreFound(t *testing.T) {
	got := fmt.Sprint(undeclared(t, `package p
var declared = basis.Estimated(10*sim.Nanosecond, "")
const Exported, forgotten = 2 * sim.Second, sim.Minute
var _ = basis.Fitted(Exported, "")
var option = Option{Default: 0.25}
func f(x float64, t sim.Time) {
	use(0.0, 1.0, sim.Second.Times(x), t/sim.Millisecond, x/float64(sim.Second), sim.Time(1))
	use(0.3*x, sim.Second.Times(2), sim.Microsecond/2, sim.Time(30))
	var late = basis.Estimated(1, "")
}`))
	if want := "[3: sim.Minute 8: 0.3 8: sim.Second 8: sim.Microsecond 8: sim.Time(30) 9: basis.Estimated inside a function]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

type finding struct {
	line   int
	text   string
	within []string // the names of the function and the constant around it
}

func (f finding) String() string { return fmt.Sprintf("%d: %s", f.line, f.text) }

var (
	timeUnit    = regexp.MustCompile(`^sim\.((Nano|Micro|Milli)second|Second|Minute|Hour)$`)
	unitDivisor = regexp.MustCompile(`^(sim\.\w+|float64\(sim\.\w+\))$`)
	declaration = regexp.MustCompile(`^basis\.(Estimated|Fitted|Sourced)$`)
)

// undeclared returns the times and the float literals of a file that no declaration covers.
func undeclared(t *testing.T, source string) (found []finding) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	harmless := map[ast.Node]bool{}
	declaredBeside := map[string]bool{}
	ast.PreorderStack(file, nil, func(node ast.Node, around []ast.Node) bool {
		if harmless[node] {
			return false
		}
		note := func(text string) {
			found = append(found, finding{positions.Position(node.Pos()).Line, text, namesAround(node, around)})
		}
		switch node := node.(type) {
		case *ast.CallExpr:
			switch called := types.ExprString(node.Fun); {
			case declaration.MatchString(called):
				if slices.ContainsFunc(around, isBlock) { // it would be recorded never, or on each call
					note(called + " inside a function")
				}
				declaredBeside[types.ExprString(node.Args[0])] = true
				return false
			case called == "sim.Second.Times": // from seconds
				harmless[node.Fun] = !isNumber(node.Args[0])
			case called == "sim.Time" && isNumber(node.Args[0]):
				note(types.ExprString(node))
			}
		case *ast.BinaryExpr: // to a unit
			harmless[node.Y] = node.Op == token.QUO && unitDivisor.MatchString(types.ExprString(node.Y))
		case *ast.CompositeLit: // a policy's option is a setting
			return node.Type == nil || types.ExprString(node.Type) != "Option"
		case *ast.SelectorExpr:
			if text := types.ExprString(node); timeUnit.MatchString(text) {
				note(text)
			}
		case *ast.BasicLit:
			if node.Kind == token.FLOAT && isNumber(node) {
				note(node.Value)
			}
		}
		return true
	})
	return slices.DeleteFunc(found, func(f finding) bool { return len(f.within) > 0 && declaredBeside[f.within[0]] })
}

// isNumber reports whether e is a literal other than 0 and 1.
func isNumber(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	if !ok {
		return false
	}
	value, err := strconv.ParseFloat(literal.Value, 64)
	return err != nil || value != 0 && value != 1
}

func isBlock(node ast.Node) bool {
	_, ok := node.(*ast.BlockStmt)
	return ok
}

func namesAround(node ast.Node, around []ast.Node) (names []string) {
	for _, outer := range around {
		switch outer := outer.(type) {
		case *ast.FuncDecl:
			names = append(names, outer.Name.Name)
		case *ast.ValueSpec:
			if i := slices.IndexFunc(outer.Values, func(value ast.Expr) bool { return node.Pos() < value.End() }); i >= 0 {
				names = append(names, outer.Names[i].Name)
			}
		}
	}
	return names
}
