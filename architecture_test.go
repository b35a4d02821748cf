package bufsim_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres"
	"github.com/bufsim/bufsim/internal/simtest"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/sim"
)

const module = "github.com/bufsim/bufsim"

// picture returns the lines of the first block under a heading of docs/model/code.md.
func picture(t *testing.T, heading string) []string {
	page, err := os.ReadFile("docs/model/code.md")
	found := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```text\n(.*?)\n```").FindSubmatch(page)
	if err != nil || found == nil {
		t.Fatalf("no picture under %q: %v", heading, err)
	}
	return strings.Split(string(found[1]), "\n")
}

// eachSource calls visit with each Go file that is no test, and is not there only for tests or as an example.
func eachSource(t *testing.T, visit func(file string)) {
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		if file == "contrib" || file == "internal/simtest" {
			return fs.SkipDir
		}
		if path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") {
			visit(file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestThePictureOfThePackagesIsTrue(t *testing.T) {
	var names []string
	for _, line := range picture(t, "The packages") {
		if cells := strings.Split(line, "│"); len(cells) == 3 {
			names = append(names, strings.Fields(strings.ReplaceAll(cells[1], "→", ""))...)
		}
	}
	unused := slices.Clone(names)
	placeOf := func(folder string) int {
		inside, internal := strings.CutPrefix(folder, "internal/")
		first, _, _ := strings.Cut(inside, "/")
		spellings := []string{strings.TrimPrefix(inside, "postgres/") + "*", first + "/*"}
		if folder == "." {
			spellings = []string{"bufsim"}
		} else if !internal {
			spellings = []string{folder}
		}
		place := slices.IndexFunc(names, func(name string) bool { return slices.Contains(spellings, name) })
		if place < 0 {
			t.Fatalf("%s is not in the picture", folder)
		}
		unused[place] = ""
		return place
	}
	eachSource(t, func(file string) {
		tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		own := placeOf(path.Dir(file))
		for _, spec := range tree.Imports {
			if folder, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && placeOf(path.Clean("."+folder)) < own {
				t.Errorf("%s imports %s, which comes before it in the picture", file, spec.Path.Value)
			}
		}
	})
	if gone := strings.Fields(strings.Join(unused, " ")); len(gone) > 0 {
		t.Errorf("the picture has %v, which do not exist", gone)
	}
}

// stacks notes the program's stack, outermost first and as "function file", for each step or piece of work that it queues.
type stacks [][]string

func (s *stacks) Work(sim.Time)      { s.Step() }
func (s *stacks) Delay(cpu.Activity) { s.Step() }

func (s *stacks) Step() int32 {
	var callers [64]uintptr
	var stack []string
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		stack = slices.Insert(stack, 0, strings.TrimPrefix(path.Ext(frame.Function), ".")+" "+frame.File)
	}
	*s = append(*s, stack)
	return 1
}

// passesThrough reports whether a stack has some calls, in their order.
func passesThrough(stack []string, calls [][]string) bool {
	for _, frame := range stack {
		if len(calls) > 0 && strings.HasPrefix(frame, calls[0][0]+" ") && strings.HasSuffix(frame, "/"+calls[0][1]) {
			calls = calls[1:]
		}
	}
	return len(calls) == 0
}

func TestThePictureOfAPageRequestIsTrue(t *testing.T) {
	point := bundled.Point(t, 1, "postgres.release=18", "postgres.shared_buffers=16", "workload.scale=1")
	server := postgres.NewServer(simtest.NewMachine(t, &point.Machine), point)
	server.Storage.Fill("cold", nil, nil)
	server.Prewarm()
	b, traced := server.Sessions[0].Backend.Backend, stacks{}
	b.Start(0, func() {
		b.Trace(&traced)
		server.Buffers.ReadBuffer(b, server.Catalog.Relations[0].Tag(0))
	})
	simtest.Run(t, server.Machine, sim.Second)

	var calls [][]string
	for _, line := range picture(t, "A page request") {
		words := strings.TrimLeft(line, "│├└─ ")
		depth := len([]rune(strings.TrimSuffix(line, words))) / 3
		calls = append(calls[:depth], strings.Fields(words))
		next := slices.IndexFunc(traced, func(stack []string) bool { return passesThrough(stack, calls) })
		if next < 0 {
			t.Fatalf("the request does not go on with %v", calls)
		}
		traced = traced[next:]
	}
}

func TestTricksForSpeedStayOutOfPostgreSQLsLogic(t *testing.T) {
	logic := regexp.MustCompile(`^(policies|internal/postgres|internal/workload)/`)
	eachSource(t, func(file string) {
		text, err := os.ReadFile(file)
		allowed := slices.Contains([]string{"untimed.go", "shortcuts.go", "check.go", "background.go"}, path.Base(file))
		if err != nil || logic.MatchString(file) && !allowed && strings.Contains(string(text), ".Untimed") {
			t.Errorf("%s asks whether a task is untimed (%v)", file, err)
		}
	})
}
