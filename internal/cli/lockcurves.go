package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bufsim/bufsim/internal/report"
	"github.com/bufsim/bufsim/internal/tools/lockcurves"
	"github.com/bufsim/bufsim/scenarios"
	"github.com/bufsim/bufsim/sim"
)

var lockCurvesCommand = command{
	name:      "lockcurves",
	arguments: "[MACHINE...]",
	summary:   "Compare simulated lock microbenchmarks with measured ones",
	examples: `
		bufsim lockcurves
		# See what a constant does
		bufsim lockcurves power5-64 --set machine.retention=20ns`,
	define: defineLockCurves,
}

// curvePoint is a row of the output. Times are for one operation of the whole machine.
type curvePoint struct {
	Machine   string  `json:"machine"`
	Benchmark string  `json:"benchmark"`
	Threads   int     `json:"threads"`
	Hold      int64   `json:"hold_ns"`
	Measured  float64 `json:"measured_ns"`
	Simulated float64 `json:"simulated_ns"`
	Error     float64 `json:"error"`
	Fitted    bool    `json:"fitted"`
	Miss      bool    `json:"miss"`
}

func defineLockCurves(flags *pflag.FlagSet) action {
	set := flags.StringArray("set", nil, "change a machine's setting, as `key=value`; repeatable")
	format := formatFlag(flags)
	return func(ctx context.Context, env *environment, machines []string) error {
		points, err := measuredOn(machines)
		if err != nil {
			return err
		}
		rows := make([]curvePoint, len(points))
		for i, point := range points {
			if rows[i], err = simulateCurvePoint(point, *set); err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		if *format == report.JSON {
			return report.WriteJSON(env.stdout, rows)
		}
		if err := curveTable(rows).Write(env.stdout, *format); err != nil || *format == report.CSV {
			return err
		}
		_, err = fmt.Fprintf(env.stdout, "\nTimes are for one operation of the whole machine. Within %.0f%%: %s fitted points, %s predicted.\n",
			100*lockcurves.Tolerance, curveScore(rows, true), curveScore(rows, false))
		return err
	}
}

// measuredOn returns the measured points of some machines, or of all.
func measuredOn(machines []string) ([]lockcurves.Point, error) {
	points, err := lockcurves.Measured()
	if err != nil || len(machines) == 0 {
		return points, err
	}
	var known []string
	for _, point := range points {
		known = append(known, point.Machine)
	}
	for _, machine := range machines {
		if !slices.Contains(known, machine) {
			return nil, badInput(fmt.Errorf("no curve was measured on %q; choose from %s", machine, strings.Join(slices.Compact(known), ", ")))
		}
	}
	return slices.DeleteFunc(points, func(p lockcurves.Point) bool { return !slices.Contains(machines, p.Machine) }), nil
}

func simulateCurvePoint(p lockcurves.Point, set []string) (curvePoint, error) {
	text := fmt.Sprintf("clients = [1]\nmachine.preset = %q", p.Machine)
	scenario, err := scenarios.Parse(p.Machine, []byte(text), scenarios.Overrides{Set: set})
	if err != nil {
		return curvePoint{}, badInput(err)
	}
	if len(scenario.Sweep) > 0 {
		return curvePoint{}, badInput(fmt.Errorf("lockcurves cannot sweep; give %s one value", scenario.Sweep[0].Key))
	}
	simulated, err := lockcurves.Simulate(&scenario.Points[0].Machine, p.Trial)
	return curvePoint{
		Machine: p.Machine, Benchmark: p.Benchmark, Threads: p.Threads, Hold: int64(p.Hold / sim.Nanosecond),
		Measured: p.Nanoseconds, Simulated: simulated, Error: p.Error(simulated), Fitted: p.Fitted, Miss: p.Misses(simulated),
	}, err
}

func curveTable(rows []curvePoint) report.Table {
	table := report.Table{Columns: []report.Column{{Title: "machine"}, {Title: "benchmark"}}}
	for _, title := range []string{"threads", "hold ns", "measured ns", "simulated ns", "error"} {
		table.Columns = append(table.Columns, report.Column{Title: title, Numeric: true})
	}
	table.Columns = append(table.Columns, report.Column{Title: "point"})
	for _, r := range rows {
		kind := "predicted"
		if r.Fitted {
			kind = "fitted"
		}
		if r.Miss {
			kind += ", MISS"
		}
		table.Rows = append(table.Rows, []string{
			r.Machine, r.Benchmark, strconv.Itoa(r.Threads), strconv.FormatInt(r.Hold, 10),
			fmt.Sprintf("%.1f", r.Measured), fmt.Sprintf("%.1f", r.Simulated), fmt.Sprintf("%+.0f%%", 100*r.Error), kind,
		})
	}
	return table
}

func curveScore(rows []curvePoint, fitted bool) string {
	hits, all := 0, 0
	for _, r := range rows {
		if r.Fitted == fitted {
			all++
			if !r.Miss {
				hits++
			}
		}
	}
	return fmt.Sprintf("%d of %d", hits, all)
}
