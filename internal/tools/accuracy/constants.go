package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/report"
)

const constantsFile = "docs/reference/constants.md"

// constant is a row of the page.
type constant struct {
	file, name, value string
	origin            basis.Origin
	note              string
}

type constantLister func(checkout fs.FS) ([]constant, error)

// constantPlaces are the sections of the page.
var constantPlaces = []struct {
	heading, remark string
	list            constantLister
}{
	{"Scenarios", "In scenarios/mails and scenarios/examples. Each file also lists what it assumes. Each file in scenarios/curves fits only its CPU cost.",
		inTOML(scenarioConstants, "scenarios/mails", "scenarios/examples")},
	{"Machines", "In scenarios/machines. A value that a machine inherits through based_on stands only under the machine that sets it.",
		inTOML(hardwareConstants, "scenarios/machines")},
	{"Kernels", "In scenarios/kernels. Each era inherits from the one before.", inTOML(hardwareConstants, "scenarios/kernels")},
	{"Disks", "In scenarios/disks.", inTOML(hardwareConstants, "scenarios/disks")},
	{"Defaults, releases and workloads", "In scenarios/defaults.toml, scenarios/releases and scenarios/workloads.",
		inTOML(presetConstants, "scenarios/defaults.toml", "scenarios/releases", "scenarios/workloads")},
	{"Go source", "Work is given as time on a machine of speed 1, a 3 GHz Broadwell core. The figures in internal/simulation decide how a point is warmed up and measured, and what it warns of.",
		goConstants(basis.ByEstimate, basis.ByFit)},
	{"Go source, with a source", "Times and costs that were measured, or taken from PostgreSQL or Linux.", goConstants(basis.BySource)},
}

const constantsIntroduction = "# Fitted and estimated constants\n\n" +
	"A *fitted* figure was chosen to match a measurement, and an *estimated* one by judgement. A preset's figures that have a source\n" +
	"are not listed; it stands beside them in their files. [Sensitivity](figures/sensitivity.md) shows which conclusions\n" +
	"depend on which constants. `" + command + " constants` writes this page from the comments in the TOML files\n" +
	"and from the declarations in Go, which `go doc ./internal/basis` describes.\n\n"

// padding is dropped from the tables, or one longer note would change every line.
var padding = regexp.MustCompile(`( ) +|(---)-+`)

func constantsPage(checkout fs.FS) ([]byte, error) {
	var sections []report.Section
	for _, place := range constantPlaces {
		t := report.Table{Columns: []report.Column{{Title: "where"}, {Title: "constant"}, {Title: "value", Numeric: true}, {Title: "origin"}, {Title: "note"}}}
		found, err := place.list(checkout)
		if err != nil {
			return nil, fmt.Errorf("cannot list the constants: %w", err)
		}
		for _, c := range found {
			t.Rows = append(t.Rows, []string{c.file, c.name, c.value, string(c.origin), c.note})
		}
		sections = append(sections, report.Section{Level: 1, Heading: place.heading, Paragraphs: []string{place.remark}, Table: t})
	}
	page := bytes.NewBufferString(constantsIntroduction)
	err := report.WriteSections(page, report.Markdown, sections)
	return padding.ReplaceAll(page.Bytes(), []byte("$1$2")), err
}
