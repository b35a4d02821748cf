package keys

import (
	"slices"

	"github.com/bufsim/bufsim/policies"
)

func simulatedPolicies() []string {
	var names []string
	for _, design := range policies.All() {
		if !design.ReplayOnly {
			names = append(names, design.Name)
		}
	}
	return names
}

// PolicyOptions names the table of the policies' options.
const PolicyOptions = "postgres.policy_options"

// OptionNames returns the names of all options of all policies.
func OptionNames() []string {
	var names []string
	for _, design := range policies.All() {
		for _, o := range design.Options {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
