package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/scenario/keys"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// DescribeSetup names what the points ran, with each value of what differs between them.
func DescribeSetup(points []scenarios.Point) *results.Setup {
	var setups []scenarios.Point
	for i, p := range points {
		if i == 0 || p.Setup != points[i-1].Setup {
			setups = append(setups, p)
		}
	}
	each := func(describe func(scenarios.Point) string) string { return either(setups, describe) }
	workload := each(workloadName)
	if slices.ContainsFunc(points[0].Workload.Tables, func(t settings.Table) bool { return t.RowsPerScale > 0 }) {
		workload += ", scale " + each(func(p scenarios.Point) string { return fmt.Sprint(p.Workload.Scale) })
	}
	return &results.Setup{
		Machine:       each(machineName),
		Release:       each(func(p scenarios.Point) string { return p.Postgres.Release }),
		Workload:      workload + ", " + each(func(p scenarios.Point) string { return string(p.Workload.Protocol) }),
		SharedBuffers: each(func(p scenarios.Point) string { return keys.SpellBytes(p.Postgres.SharedBuffers.Bytes(), settings.GB) }),
	}
}

// either lists the different descriptions of some points: "a, b or c", or only the first and last of many.
func either(points []scenarios.Point, describe func(scenarios.Point) string) string {
	const most = 5
	var all []string
	seen := map[string]bool{}
	for _, p := range points {
		if text := describe(p); !seen[text] {
			all, seen[text] = append(all, text), true
		}
	}
	switch last := len(all) - 1; {
	case last == 0:
		return all[0]
	case last < most:
		return strings.Join(all[:last], ", ") + " or " + all[last]
	default:
		return all[0] + " to " + all[last]
	}
}

func machineName(p scenarios.Point) string {
	m, changed := &p.Machine, ""
	if p.Origin().OwnMachine {
		changed = " with changes"
	}
	return fmt.Sprintf("%s%s (%s, %s)", m.Preset, changed, results.Count(m.Cores, "core"), results.Count(m.Threads(), "thread"))
}

func workloadName(p scenarios.Point) string {
	if p.Origin().OwnWorkload {
		return "own workload of " + results.Count(len(p.Workload.Tables), "table")
	}
	return p.Workload.Preset
}
