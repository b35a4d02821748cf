package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bufsim/bufsim/internal/report"
)

const constantsFile = "docs/constants.md"

// constant is a figure that was fitted or estimated, not taken from a source.
type constant struct {
	file, name, value string
	origin            origin
	note              string
}

type origin string

const (
	fitted    origin = "fitted"
	estimated origin = "estimated"
)

var originWord = regexp.MustCompile(`(?i)\b(fitted|estimate[sd]?)\b`)

// originIn returns what a comment first calls its figure, or "".
func originIn(comment string) origin {
	switch strings.ToLower(originWord.FindString(comment)) {
	case "":
		return ""
	case string(fitted):
		return fitted
	}
	return estimated
}

// constantPlaces are the sections of the page.
var constantPlaces = []struct {
	heading, remark string
	roots           []string
	extension       string
	read            func(file, text string) ([]constant, error)
}{
	{"Scenarios", "In scenarios/mails and scenarios/examples. Each file also lists what it assumes. Each file in scenarios/curves fits only its CPU cost.",
		[]string{"scenarios/mails", "scenarios/examples"}, ".toml", scenarioConstants},
	{"Machines", "In scenarios/machines. A value that a machine inherits through based_on stands only under the machine that sets it.",
		[]string{"scenarios/machines"}, ".toml", presetConstants},
	{"Kernels", "In scenarios/kernels. Each era inherits from the one before.", []string{"scenarios/kernels"}, ".toml", presetConstants},
	{"Disks", "In scenarios/disks.", []string{"scenarios/disks"}, ".toml", presetConstants},
	{"Defaults, releases and workloads", "In scenarios/defaults.toml, scenarios/releases and scenarios/workloads.",
		[]string{"scenarios/defaults.toml", "scenarios/releases", "scenarios/workloads"}, ".toml", presetConstants},
	{"Go source", "Work is given as time on a machine of speed 1, a 3 GHz Broadwell core. A time whose comment names no source counts as estimated.",
		[]string{"model", "policies", "internal/kernel", "internal/dynahash", "internal/postgres", "internal/workload"}, ".go", goConstants},
}

const constantsIntroduction = "# Fitted and estimated constants\n\n" +
	"A *fitted* figure was chosen to match a measurement, and an *estimated* one by judgement. Figures that have a source\n" +
	"are not listed; it stands beside them in their files. [Sensitivity](figures/sensitivity.md) shows which conclusions\n" +
	"depend on which constants. `" + command + " constants` writes this page from the files' comments.\n\n"

// padding is dropped from the tables, or one longer note would change every line.
var padding = regexp.MustCompile(`( ) +|(---)-+`)

func constantsPage(checkout fs.FS) ([]byte, error) {
	var sections []report.Section
	for _, place := range constantPlaces {
		t := report.Table{Columns: []report.Column{{Title: "where"}, {Title: "constant"}, {Title: "value", Numeric: true}, {Title: "origin"}, {Title: "note"}}}
		visit := func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(file) != place.extension || strings.HasSuffix(file, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(checkout, file)
			if err != nil {
				return err
			}
			found, err := place.read(file, string(text))
			for _, c := range found {
				t.Rows = append(t.Rows, []string{c.file, c.name, c.value, string(c.origin), c.note})
			}
			return err
		}
		for _, root := range place.roots {
			if err := fs.WalkDir(checkout, root, visit); err != nil {
				return nil, fmt.Errorf("cannot list the constants in %s: %w", root, err)
			}
		}
		sections = append(sections, report.Section{Level: 1, Heading: place.heading, Paragraphs: []string{place.remark}, Table: t})
	}
	page := bytes.NewBufferString(constantsIntroduction)
	err := report.WriteSections(page, report.Markdown, sections)
	return padding.ReplaceAll(page.Bytes(), []byte("$1$2")), err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
