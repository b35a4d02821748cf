package importers

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

func (d *draft) addWorkload() {
	defaults := d.defaults.Workload
	if len(d.variants) == 0 {
		d.workload.set("preset", defaults.Preset, `"bufsim list workloads" has the others`)
		d.workload.set("scale", defaults.Scale, "pgbench -i -s")
		d.workload.set("protocol", string(defaults.Protocol), "pgbench -M")
		d.note("Without --pgbench, the workload is %s at scale %d.", defaults.Preset, defaults.Scale)
		return
	}
	first := d.variants[0]
	preset, protocol := d.presetOf(first), d.protocolOf(first)
	d.workload.set("preset", preset, "")
	scales := d.addScales()
	d.workload.set("protocol", protocol, "pgbench -M")
	d.addClientThreads()

	for _, v := range d.variants[1:] {
		if v.script != first.script {
			v.table.set("workload.preset", d.presetOf(v), "")
		}
		if v.protocol != first.protocol {
			v.table.set("workload.protocol", d.protocolOf(v), "")
		}
		if v.script != first.script || v.protocol != first.protocol {
			d.warn("variant %q ran another script or query mode than %q, so the CPU cost fitted to the baseline will not suit it", v.name, first.name)
		} else if !v.hasOwnRelease {
			d.warn("the logs do not say what variant %q changes; add that to its [[variant]], or it is simulated like %q", v.name, first.name)
		}
	}
	d.addMeasured(scales)
	d.note("pgbench ran on the database's own machine, and measured its steady state.")
}

func (d *draft) presetOf(v *variant) string {
	if v.partitions > 0 {
		d.warn("%s: pgbench_accounts has %d partitions, but the model's is one table", v.example.at, v.partitions)
	}
	if v.isBuiltin && isBundled("workload", v.script) {
		return v.script
	}
	standIn := d.defaults.Workload.Preset
	d.warn("%s: no bundled workload is known to match the script (%.100s), so %s stands in for it; describe its tables, scale and transactions under [workload] before calibrating",
		v.example.at, cmp.Or(v.script, "not named"), standIn)
	return standIn
}

func (d *draft) protocolOf(v *variant) string {
	if protocol := settings.Protocol(v.protocol); protocol == settings.Prepared || protocol == settings.Simple {
		return v.protocol
	}
	d.note("The query mode (%.20s) is taken as %s, which also plans every statement.", cmp.Or(v.protocol, "not named"), settings.Simple)
	return string(settings.Simple)
}

// addScales sweeps the scale if the runs have several.
func (d *draft) addScales() []int {
	fallback := cmp.Or(d.variants[0].example.scale, d.defaults.Workload.Scale)
	for _, v := range d.variants {
		if v.example.scale == 0 {
			d.warn("%s: the output gives no scaling factor, so %d stands in for it", v.example.at, fallback)
		}
		for i := range v.runs {
			v.runs[i].scale = cmp.Or(v.runs[i].scale, fallback)
		}
	}
	scales := distinct(d.usableRuns(), scaleOf)
	switch len(scales) {
	case 0:
		d.workload.set("scale", fallback, "")
	case 1:
		d.workload.set("scale", scales[0], "")
	default:
		d.sweep.set(`"workload.scale"`, scales, "")
		d.note("The runs are at %d scales, which became a sweep.", len(scales))
	}
	return scales
}

func (d *draft) addClientThreads() {
	runs := slices.DeleteFunc(d.usableRuns(), func(r run) bool { return r.threads == 0 })
	if !slices.ContainsFunc(runs, func(r run) bool { return r.threads != r.clients }) {
		return
	}
	most := slices.MaxFunc(runs, func(a, b run) int { return a.threads - b.threads }).threads
	d.workload.set("client_threads", most, "pgbench -j; delete this line to give each client one")
	if i := slices.IndexFunc(runs, func(r run) bool { return r.threads != min(most, r.clients) }); i >= 0 {
		d.warn("%s: -j is %d here, but it varies between runs and the scenario has one figure, %d", runs[i].at, runs[i].threads, most)
	}
}

// addMeasured fits only the baseline's first point, so that the rest are predictions.
func (d *draft) addMeasured(scales []int) {
	hasFit := false
	for _, v := range d.variants {
		for scale, runs := range groups(v.runs, scaleOf) {
			var t table
			if v.name != "" {
				t.set("variant", v.name, "")
			}
			if len(scales) > 1 {
				t = append(t, entry{key: "where", value: fmt.Sprintf(`{ "workload.scale" = %d }`, scale)})
			}
			clients := distinct(runs, clientsOf)
			t.set("clients", clients, "")
			t = append(t, entry{key: "runs", value: d.throughputs(runs)})
			if v == d.variants[0] && !hasFit {
				hasFit = true
				t.set("fitted", clients[:1], "calibrate fits this point; the others are predictions")
				d.top.set("fit", []string{"workload.cpu_per_transaction"}, `what "bufsim calibrate" may change`)
			}
			v.measured = append(v.measured, t)
		}
	}
}

// throughputs lists the runs' tps, a line for each client count.
func (d *draft) throughputs(runs []run) string {
	const wideSpread = 1.5
	var lines strings.Builder
	var scattered []int
	for clients, repeats := range groups(runs, clientsOf) {
		var figures []float64
		for _, r := range repeats {
			figures = append(figures, max(0.01, math.Round(r.tps*100)/100))
		}
		fmt.Fprintf(&lines, "  %s,   # -c %d\n", literal(figures), clients)
		if slices.Max(figures) > wideSpread*slices.Min(figures) {
			scattered = append(scattered, clients)
		}
	}
	if scattered != nil {
		d.warn("%s: at clients = %s, the runs differ by more than half; remove any that were warm-ups, or had other settings", runs[0].at, literal(scattered))
	}
	return "[\n" + lines.String() + "]"
}

// addClients takes the measured counts or, without any, doubles past the machine's threads.
func (d *draft) addClients(config serverConfig) {
	clients := distinct(d.usableRuns(), clientsOf)
	if len(clients) == 0 {
		most := min(2*d.threads, cmp.Or(count(config.settings[maxConnections].value), math.MaxInt))
		for n := 1; n <= most; n *= 2 {
			clients = append(clients, n)
		}
	}
	d.top.set("clients", clients, "")
}

func scaleOf(r run) int   { return r.scale }
func clientsOf(r run) int { return r.clients }

// groups yields the runs that have each value of one figure, lowest first.
func groups(runs []run, figure func(run) int) iter.Seq2[int, []run] {
	return func(yield func(int, []run) bool) {
		with := map[int][]run{}
		for _, r := range runs {
			with[figure(r)] = append(with[figure(r)], r)
		}
		for _, value := range distinct(runs, figure) {
			if !yield(value, with[value]) {
				return
			}
		}
	}
}

// distinct returns one figure of the runs, in order and without repeats.
func distinct(runs []run, figure func(run) int) (figures []int) {
	for _, r := range runs {
		figures = append(figures, figure(r))
	}
	slices.Sort(figures)
	return slices.Compact(figures)
}
