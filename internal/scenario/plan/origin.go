package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
)

// Origin says what the settings of a point in this cell owe to the plan.
func (c Cell) Origin(p settings.Point, variant string) settings.Origin {
	user := c.AppendSettings(nil)
	origin := settings.Origin{
		OwnWorkload: user.Mentions("workload.table") || user.Mentions("workload.transaction"),
		OwnMachine: slices.ContainsFunc(user, func(s keys.Setting) bool {
			return strings.HasPrefix(s.Key.Name, "machine.") && s.Key.Name != "machine.preset"
		}),
	}
	plan := c.plan
	if plan == nil || plan.moved || plan.swapsPreset(plan.Flags) {
		return origin
	}
	statesCPU := user.Mentions("workload.cpu_per_transaction") && p.Workload.CPUPerTransaction > 0
	isFitted := len(plan.Fit) > 0 && !slices.ContainsFunc(plan.Fit, func(key string) bool {
		value, _, _, _ := keys.Numeric(p, key)
		return !user.Mentions(key) || value == 0
	})
	switch own := plan.fittedAt[plan.curveOf(variant, c.Where())]; {
	case !isFitted && !statesCPU:
	case own != nil:
		origin.CalibratedAt = nearestCount(own, p.Clients)
	case plan.swapsPreset(user[len(plan.Tables)+len(plan.Flags):]):
	case plan.fittedAnywhere != nil:
		origin.CalibratedAt = nearestCount(plan.fittedAnywhere, p.Clients)
	case statesCPU: // which is the cost for a lone client
		origin.CalibratedAt = 1
	}
	return origin
}

// swapsPreset reports whether some settings over the file's own choose another machine or workload, and leave the CPU cost as it was.
func (p *Plan) swapsPreset(over keys.Layer) bool {
	if over.Mentions("workload.cpu_per_transaction") {
		return false
	}
	return slices.ContainsFunc([]string{"machine.preset", "workload.preset"}, func(key string) bool {
		chosen := over.Find(key)
		return chosen != nil && chosen.Value.String() != cmp.Or(p.Tables.Find(key), p.defaults.Find(key)).Value.String()
	})
}

// noteFitted records the client counts of the fitted points.
func (p *Plan) noteFitted() {
	p.fittedAt = map[string][]int{}
	for curve, results := range p.curves {
		for clients, m := range results {
			if m.Fitted {
				p.fittedAt[curve], p.fittedAnywhere = append(p.fittedAt[curve], clients), append(p.fittedAnywhere, clients)
			}
		}
		slices.Sort(p.fittedAt[curve])
	}
	p.fittedAnywhere = slices.Compact(slices.Sorted(slices.Values(p.fittedAnywhere)))
}

// nearestCount returns the one of some rising counts that differs from clients by the smallest factor.
func nearestCount(counts []int, clients int) int {
	above, _ := slices.BinarySearch(counts, clients)
	higher, lower := counts[min(above, len(counts)-1)], counts[max(above-1, 0)]
	if float64(clients) < math.Sqrt(float64(higher*lower)) {
		return lower
	}
	return higher
}
