package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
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

// FindPolicy returns a policy by its name in any letter case, even one that is for replay only.
func FindPolicy(name string) (policies.Design, error) {
	var names []string
	for _, design := range policies.All() {
		if strings.EqualFold(design.Name, name) {
			return design, nil
		}
		names = append(names, design.Name)
	}
	return policies.Design{}, fmt.Errorf("there is no policy %q%s", excerpt(name), alternatives(name, names))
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

const policyOptionsKey = "postgres.policy_options"

// optionProblems checks the options against the policy. Another policy's option is
// only a warning, so that variants with different policies can share a table.
func optionProblems(p *settings.Postgres) (problems []settings.Problem) {
	if len(p.PolicyOptions) == 0 {
		return nil
	}
	design, _ := policies.Find(p.Policy)
	for _, name := range optionNames() {
		value, isSet := p.PolicyOptions[name]
		own := slices.IndexFunc(design.Options, func(o policies.Option) bool { return o.Name == name })
		if !isSet || own >= 0 && value >= design.Options[own].Low && value <= design.Options[own].High {
			continue
		}
		key := policyOptionsKey + "." + name
		problem := settings.Problem{Keys: []string{key}, Warning: own < 0}
		if own < 0 {
			problem.Message = fmt.Sprintf("%s has no effect with the policy %s", key, p.Policy)
		} else {
			problem.Message = fmt.Sprintf("%s must be from %g to %g for %s, not %g", key, design.Options[own].Low, design.Options[own].High, p.Policy, value)
		}
		problems = append(problems, problem)
	}
	return problems
}

func optionNames() []string {
	var names []string
	for _, design := range policies.All() {
		for _, o := range design.Options {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
