package scenario

import (
	"fmt"
	"strings"

	"github.com/bufsim/bufsim/internal/savedtext"
	"github.com/bufsim/bufsim/internal/scenario/document"
	"github.com/bufsim/bufsim/internal/scenario/presets"
	"github.com/bufsim/bufsim/internal/scenario/remark"
	"github.com/bufsim/bufsim/policies"
)

// Entry is one line of the catalog.
type Entry struct {
	Kind    string // scenario, curve, machine, release, workload, disk, kernel or policy
	Name    string
	Summary string
}

// scenarioFolders hold the bundled scenarios. Those of curveFolder are listed as a kind of their own.
var scenarioFolders = []string{"examples", "mails", curveFolder}

const curveFolder = "curves"

// Catalog lists a library's files and the policies, kind by kind.
func Catalog(library *presets.Library) []Entry {
	var entries []Entry
	for _, folder := range scenarioFolders {
		kind := "scenario"
		if folder == curveFolder {
			kind = "curve"
		}
		entries = append(entries, entriesOf(library, kind, folder, "title")...)
	}
	for _, folder := range library.Folders() {
		entries = append(entries, entriesOf(library, strings.TrimSuffix(folder, "s"), folder, "description")...)
	}
	for _, design := range policies.All() {
		entries = append(entries, Entry{Kind: "policy", Name: design.Name, Summary: policySummary(design)})
	}
	return entries
}

func entriesOf(library *presets.Library, kind, folder, summaryKey string) []Entry {
	var entries []Entry
	for _, name := range library.Names(folder) {
		entry := Entry{Kind: kind, Name: name}
		text, _ := library.Text(folder, name) // a test loads every bundled file
		if root := document.Parse(name, savedtext.Decode(text), &remark.List{}); root != nil && root.Child(summaryKey) != nil {
			entry.Summary = root.Child(summaryKey).Text
		}
		entries = append(entries, entry)
	}
	return entries
}

// FindPolicy returns a policy by its name in any letter case, even one that is for replay only.
func FindPolicy(name string) (policies.Design, error) {
	var names []string
	for _, design := range policies.All() {
		if strings.EqualFold(design.Name, name) {
			return design, nil
		}
		names = append(names, design.Name)
	}
	return policies.Design{}, fmt.Errorf("there is no policy %q%s", remark.Excerpt(name), remark.Alternatives(name, names))
}

// policySummary ends with the policy's options and their defaults.
func policySummary(design policies.Design) string {
	var options []string
	for _, o := range design.Options {
		options = append(options, fmt.Sprintf("%s = %g", o.Name, o.Default))
	}
	if options == nil {
		return design.Summary
	}
	return fmt.Sprintf("%s (%s)", design.Summary, strings.Join(options, ", "))
}
