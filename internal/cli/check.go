package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/scenarios"
)

var checkCommand = command{
	name:      "check",
	arguments: "SCENARIO",
	summary:   "Validate a scenario; print its machine, its number of points and the memory needed",
	examples: `
		bufsim check mine.toml
		bufsim check designs-x86 --set machine.sockets=4`,
	define: defineCheck,
}

// checked is what check prints as JSON.
type checked struct {
	Scenario    string     `json:"scenario"`
	Machines    []topology `json:"machines"`
	Points      int        `json:"points"`
	MemoryBytes int64      `json:"memory_bytes"`
	Jobs        int        `json:"jobs"`
}

type topology struct {
	Preset     string `json:"preset"`
	Sockets    int    `json:"sockets"`
	NUMANodes  int    `json:"numa_nodes"`
	Cores      int    `json:"cores"`
	CoresPerL3 int    `json:"cores_per_l3"`
	Threads    int    `json:"threads"`
}

func (t topology) String() string {
	return fmt.Sprintf("%s: %s, %s, %s (%d to an L3 cache), %s", t.Preset, results.Count(t.Sockets, "socket"),
		results.Count(t.NUMANodes, "NUMA node"), results.Count(t.Cores, "core"), t.CoresPerL3, results.Count(t.Threads, "hardware thread"))
}

func defineCheck(flags *pflag.FlagSet) action {
	overrides, jobs, format, quiet := overrideFlags(flags), jobsFlag(flags), formatFlag(flags), quietFlag(flags)
	return func(_ context.Context, env *environment, args []string) error {
		scenario, err := env.loadScenario(args, overrides)
		if err != nil {
			return err
		}
		budget, err := env.budget(scenario.Name, scenario.Points, *jobs)
		if err != nil {
			return err
		}
		found := checked{scenario.Name, topologies(scenario), len(scenario.Points), int64(budget.Largest), budget.Jobs}
		switch {
		case *format == report.JSON:
			return report.WriteJSON(env.stdout, found)
		case *quiet:
			return nil
		}
		table := report.Table{Columns: []report.Column{{Title: "scenario"}, {Title: scenario.Name}}}
		for _, machine := range found.Machines {
			table.Rows = append(table.Rows, []string{"machine", machine.String()})
		}
		table.Rows = append(table.Rows,
			[]string{"points", describeGrid(scenario)},
			[]string{"memory", experiment.Size(budget.Largest) + " for the largest point"},
			[]string{"jobs", strconv.Itoa(found.Jobs)})
		return table.Write(env.stdout, *format)
	}
}

// topologies returns the different machines that the points run on.
func topologies(scenario *scenarios.Scenario) []topology {
	var all []topology
	seen := map[topology]bool{}
	for _, p := range scenario.Points {
		m := &p.Machine
		if t := (topology{m.Preset, m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3, m.Threads()}); !seen[t] {
			all, seen[t] = append(all, t), true
		}
	}
	return all
}

func describeGrid(scenario *scenarios.Scenario) string {
	text := fmt.Sprintf("%s: %s x %s", results.Count(len(scenario.Points), "point"),
		results.Count(len(scenario.Variants), "variant"), results.Count(len(scenario.Clients), "client count"))
	for _, axis := range scenario.Sweep {
		text += " x " + results.Count(len(axis.Values), "value") + " of " + axis.Key
	}
	return text
}
