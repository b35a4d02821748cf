package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/scenarios"
)

var listCommand = command{
	name:      "list",
	arguments: "[KIND...]",
	summary:   "List the bundled scenarios, curves, machines, releases, workloads, disks, kernels and policies",
	examples: `
		bufsim list
		bufsim list machines --format csv`,
	define: defineList,
}

func defineList(flags *pflag.FlagSet) action {
	format := formatFlag(flags)
	return func(_ context.Context, env *environment, args []string) error {
		entries, err := catalogEntries(args)
		if err != nil {
			return err
		}
		table := report.Table{Columns: []report.Column{{Title: "kind"}, {Title: "name"}, {Title: "summary"}}}
		var objects []map[string]string
		for _, entry := range entries {
			table.Rows = append(table.Rows, []string{entry.Kind, entry.Name, entry.Summary})
			objects = append(objects, map[string]string{"kind": entry.Kind, "name": entry.Name, "summary": entry.Summary})
		}
		if *format == report.JSON {
			return report.WriteJSON(env.stdout, objects)
		}
		return table.Write(env.stdout, *format)
	}
}

// catalogEntries returns what is bundled of the given kinds, singular or plural, or of all.
func catalogEntries(kinds []string) ([]scenarios.Entry, error) {
	if len(kinds) == 0 {
		return scenarios.Catalog(), nil
	}
	var entries []scenarios.Entry
	for _, kind := range kinds {
		singular := strings.TrimSuffix(strings.Replace(strings.ToLower(kind), "ies", "y", 1), "s")
		found := slices.DeleteFunc(scenarios.Catalog(), func(e scenarios.Entry) bool { return e.Kind != singular })
		if len(found) == 0 {
			return nil, badInput(fmt.Errorf("cannot list %q; choose from scenarios, curves, machines, releases, workloads, disks, kernels, policies", kind))
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

// catalogNames returns the names of what is bundled of one kind, each after prefix.
func catalogNames(kind, prefix string) (names []string) {
	for _, entry := range scenarios.Catalog() {
		if entry.Kind == kind {
			names = append(names, prefix+entry.Name)
		}
	}
	return names
}
