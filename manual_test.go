package bufsim_test

import (
	"flag"
	"fmt"
	"go/doc/comment"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/results"
)

var update = flag.Bool("update", false, "rewrite the pages that are made from the code")

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func expectCurrent(t *testing.T, file, page string) {
	if *update {
		if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, file) != page {
		t.Errorf("%s is out of date; run go test . -update", file)
	}
}

// A limit stands in the comment of the package that has it, under a heading that starts so.
const leftOut = "\n# Left out of "

func TestThePageOfWhatIsLeftOutIsCurrent(t *testing.T) {
	page := "# What bufsim leaves out\n\nEach list stands in the comment of the package that it describes, and `go test . -update` writes this page from them.\n"
	var sections []string
	eachSource(t, func(file string) {
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if _, section, found := strings.Cut(source.Doc.Text(), leftOut); found {
			printer := comment.Printer{HeadingLevel: 2, HeadingID: func(*comment.Heading) string { return "" }}
			sections = append(sections, string(printer.Markdown(new(comment.Parser).Parse(leftOut+section))))
		}
	})
	slices.Sort(sections)
	expectCurrent(t, "docs/reference/not-modelled.md", page+"\n"+strings.Join(sections, "\n"))
}

// fieldTables writes a table for each kind of object in a file of results.
type fieldTables struct {
	t     *testing.T
	kinds []reflect.Type
}

func (f *fieldTables) rows(kind reflect.Type) (rows string) {
	for field := range kind.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner, help := field.Type, field.Tag.Get("help")
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, inner.Kind()) {
			inner = inner.Elem()
		}
		link := fmt.Sprintf("[%s](#%s)", inner.Name(), strings.ToLower(inner.Name()))
		switch {
		case name == "-":
		case field.Anonymous && slices.Contains(f.kinds, inner):
			rows += fmt.Sprintf("| | It has the keys of a %s. |\n", link)
		case field.Anonymous:
			rows += f.rows(inner)
		case help == "":
			f.t.Errorf("%s.%s has no help tag", kind.Name(), field.Name)
		case inner.Kind() == reflect.Struct:
			if rows += fmt.Sprintf("| `%s` | %s See %s. |\n", name, help, link); !slices.Contains(f.kinds, inner) {
				f.kinds = append(f.kinds, inner)
			}
		default:
			rows += fmt.Sprintf("| `%s` | %s |\n", name, help)
		}
	}
	return rows
}

func TestThePageOfResultsIsCurrent(t *testing.T) {
	f, tables := &fieldTables{t: t}, ""
	for _, file := range []reflect.Type{reflect.TypeFor[results.Results](), reflect.TypeFor[results.Search]()} {
		next := len(f.kinds)
		for f.kinds = append(f.kinds, file); next < len(f.kinds); next++ {
			tables += fmt.Sprintf("\n### %s\n\n| Key | Meaning |\n|---|---|\n%s", f.kinds[next].Name(), f.rows(f.kinds[next]))
		}
	}
	expectCurrent(t, "docs/reference/results.md", fmt.Sprintf(read(t, "testdata/results-page.txt"), tables))
}

var (
	code      = regexp.MustCompile("(?s)```.*?```|`[^`\\n]*`")
	link      = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInName = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsSomewhereAndEveryPageIsLinked(t *testing.T) {
	pages, linked := []string{"README.md"}, map[string]bool{}
	err := fs.WalkDir(os.DirFS("."), "docs", func(file string, _ fs.DirEntry, err error) error {
		if path.Ext(file) == ".md" {
			pages = append(pages, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := path.Join(path.Dir(page), found[1]), found[2]
			if found[1] == "" {
				target = page
			}
			isAnchor := func(h []string) bool {
				return strings.ReplaceAll(notInName.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if linked[target] = true; strings.HasPrefix(found[1], "https://") {
				continue
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), isAnchor) {
				t.Errorf("%s: %s leads nowhere", page, found[0][1:])
			}
		}
	}
	for _, page := range pages[1:] {
		if !linked[page] && !linked[path.Dir(page)] {
			t.Errorf("no link leads to %s", page)
		}
	}
}
