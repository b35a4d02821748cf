package resolve

import (
	"fmt"
	"slices"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/policies"
)

// optionProblems checks the options against the policy. Another policy's option is
// only a warning, so that variants with different policies can share a table.
func optionProblems(p *settings.Postgres) (problems []settings.Problem) {
	if len(p.PolicyOptions) == 0 {
		return nil
	}
	design, _ := policies.Find(p.Policy)
	for _, name := range keys.OptionNames() {
		value, isSet := p.PolicyOptions[name]
		own := slices.IndexFunc(design.Options, func(o policies.Option) bool { return o.Name == name })
		if !isSet || own >= 0 && value >= design.Options[own].Low && value <= design.Options[own].High {
			continue
		}
		key := keys.PolicyOptions + "." + name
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
