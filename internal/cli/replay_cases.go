package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/replay"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/policies"
	"github.com/bufsim/bufsim/scenarios"
)

// replayOptions are the flags that say which pools to replay a trace on.
type replayOptions struct {
	policies, buffers, set []string
	seed                   int64
}

// cases returns every policy at each size, the smallest size first.
func (o replayOptions) cases(env *environment) ([]replay.Case, error) {
	designs, policyErr := o.designs()
	sizes, sizeErr := o.sizes()
	if err := errors.Join(policyErr, sizeErr); err != nil {
		return nil, err
	}
	setups := make([]*settings.Setup, len(designs))
	var idle []string
	used := false
	for i, design := range designs {
		scenario, err := o.settingsFor(design)
		if err != nil {
			return nil, err
		}
		setups[i], idle = scenario.Points[0].Setup, append(idle, scenario.Warnings...)
		used = used || len(scenario.Warnings) < len(o.set)
	}
	if !used { // a setting that is meant for one of the policies is bound to be idle in the others
		env.warn(idle...)
	}
	var cases []replay.Case
	for _, size := range sizes {
		for i, design := range designs {
			cases = append(cases, replay.Case{Policy: design, Buffers: size, Setup: setups[i]})
		}
	}
	return cases, nil
}

func (o replayOptions) designs() (designs []policies.Design, err error) {
	if len(o.policies) == 0 {
		return slices.DeleteFunc(policies.All(), func(d policies.Design) bool { return d.ReplayOnly }), nil
	}
	for _, name := range o.policies {
		named := policies.All()
		if name = strings.TrimSpace(name); !strings.EqualFold(name, "all") {
			design, err := scenarios.FindPolicy(name)
			if err != nil {
				return nil, fmt.Errorf("--policy: %w", err)
			}
			named = []policies.Design{design}
		}
		for _, design := range named {
			if !slices.ContainsFunc(designs, func(d policies.Design) bool { return d.Name == design.Name }) {
				designs = append(designs, design)
			}
		}
	}
	return designs, nil
}

func (o replayOptions) sizes() ([]int, error) {
	const mostBuffers = int(4 * settings.TB / settings.PageSize) // as for shared_buffers
	var sizes []int
	for _, text := range o.buffers {
		size, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			if scenario, err := defaultsWith(1, "postgres.shared_buffers="+strconv.Quote(strings.TrimSpace(text))); err == nil {
				size = int(scenario.Points[0].Postgres.SharedBuffers)
			}
		}
		if size < 1 || size > mostBuffers {
			return nil, fmt.Errorf("--buffers: %q is no size of a pool; write pages from 1 to %d, or an amount from 128kB up, such as 8GB", text, mostBuffers)
		}
		sizes = append(sizes, size)
	}
	if sizes == nil {
		return nil, errors.New("--buffers: name at least one size")
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

var replayKey = regexp.MustCompile(`(?i)^\s*postgres\.(policy_options\b|bm_max_usage_count\s*=)`)

// settingsFor reads --set as a scenario would, so that it has the same spellings and messages.
func (o replayOptions) settingsFor(design policies.Design) (*scenarios.Scenario, error) {
	for _, setting := range o.set {
		if !replayKey.MatchString(setting) || strings.Contains(setting, "[") {
			return nil, fmt.Errorf("--set %s: a replay takes only one value for each of postgres.policy_options.NAME and postgres.bm_max_usage_count",
				report.Printable(setting))
		}
	}
	if design.ReplayOnly {
		return defaultsWith(o.seed) // no scenario may name it
	}
	return defaultsWith(o.seed, append(slices.Clone(o.set), "postgres.policy="+strconv.Quote(design.Name))...)
}

func defaultsWith(seed int64, set ...string) (*scenarios.Scenario, error) {
	// The most RAM and no data to speak of, so that the simulated machine has room for any pool.
	const text = "clients = 1\nmachine.ram = '64TB'\nworkload.scale = 1"
	return scenarios.Parse("replay", []byte(text), scenarios.Overrides{Set: set, Seed: &seed})
}
