package scenarios

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// Origin says what p's settings owe to its scenario. It is for bufsim's own reports.
func (p Point) Origin() settings.Origin {
	user := p.userSettings()
	origin := settings.Origin{
		OwnWorkload: user.mentions("workload.table") || user.mentions("workload.transaction"),
		OwnMachine: slices.ContainsFunc(user, func(s setting) bool {
			return strings.HasPrefix(s.key.name, "machine.") && s.key.name != "machine.preset"
		}),
	}
	plan := p.cell.plan
	if plan == nil || plan.moved || p.swapsPreset(plan.flags) {
		return origin
	}
	statesCPU := user.mentions("workload.cpu_per_transaction") && p.Workload.CPUPerTransaction > 0
	isFitted := len(plan.fit) > 0 && !slices.ContainsFunc(plan.fit, func(key string) bool {
		value, _, _, _ := Numeric(p.Point, key)
		return !user.mentions(key) || value == 0
	})
	switch own := plan.fittedAt[plan.curveOf(p.Variant, p.Where())]; {
	case !isFitted && !statesCPU:
	case own != nil:
		origin.CalibratedAt = nearestCount(own, p.Clients)
	case p.swapsPreset(user[len(plan.tables)+len(plan.flags):]):
	case plan.fittedAnywhere != nil:
		origin.CalibratedAt = nearestCount(plan.fittedAnywhere, p.Clients)
	case statesCPU: // which is the cost for a lone client
		origin.CalibratedAt = 1
	}
	return origin
}

// swapsPreset reports whether some settings over the file's own choose another machine or workload, and leave the CPU cost as it was.
func (p Point) swapsPreset(over layer) bool {
	general, err := bundled.defaults()
	if err != nil || over.mentions("workload.cpu_per_transaction") {
		return false
	}
	return slices.ContainsFunc([]string{"machine.preset", "workload.preset"}, func(key string) bool {
		chosen := over.find(key)
		return chosen != nil && chosen.value.String() != cmp.Or(p.cell.plan.tables.find(key), general.settings.find(key)).value.String()
	})
}

func (p Point) userSettings() layer {
	if p.cell.plan == nil {
		return nil
	}
	return p.cell.appendSettings(nil, p.cell.plan.variants[p.variant])
}

// noteFitted records the client counts of the fitted points.
func (p *plan) noteFitted() {
	p.fittedAt = map[string][]int{}
	for curve, results := range p.measuredCurves() {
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
