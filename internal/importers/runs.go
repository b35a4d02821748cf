package importers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxRuns keeps a scenario well within the size that the parser takes.
const maxRuns = 10_000

// variant is one design and its runs, all of the same benchmark.
type variant struct {
	name string
	benchmark
	runs []run
	// example gives the scale even if no run is usable.
	example       run
	hasOwnRelease bool

	table    table
	measured []table
}

// addRuns sorts the logs' runs into variants, and names each run that it leaves out.
func (d *draft) addRuns(logs []Log, server release) error {
	total := 0
	for _, log := range logs {
		runs := readPgbench(log.File, server, &d.remarks)
		if len(runs) == 0 {
			return fmt.Errorf(`%s: found no pgbench results; give the output of a run, from "transaction type" to "tps"`, log.File.name)
		}
		if total += len(runs); total > maxRuns {
			return fmt.Errorf("%s: more than the limit of %d runs in all", log.File.name, maxRuns)
		}
		v := d.variantNamed(log.Variant)
		v.runs = append(v.runs, runs...)
	}
	for _, v := range d.variants {
		v.chooseBenchmark(d.baseline())
		d.dropRuns(v, func(r run) string { return r.flaw })
		d.dropRuns(v, v.admit)
		d.dropUnlikeRuns(v)
		if len(v.runs) == 0 {
			d.warn("%s: none of the runs here can be compared with a simulation", v.example.at.file)
		}
		if v.name != "" || len(d.variants) > 1 {
			v.name = cmp.Or(v.name, d.unusedName())
			v.table.set("name", v.name, "")
		}
	}
	return nil
}

func (d *draft) variantNamed(name string) *variant {
	name = printable(strings.TrimSpace(name))
	for _, v := range d.variants {
		if strings.EqualFold(v.name, name) {
			return v
		}
	}
	d.variants = append(d.variants, &variant{name: name})
	return d.variants[len(d.variants)-1]
}

func (d *draft) unusedName() string {
	name := "unnamed"
	for slices.ContainsFunc(d.variants, func(v *variant) bool { return strings.EqualFold(v.name, name) }) {
		name += "'"
	}
	return name
}

// baseline returns what the first variant ran, or nothing without logs.
func (d *draft) baseline() benchmark {
	if len(d.variants) == 0 {
		return benchmark{era: anyRelease}
	}
	return d.variants[0].benchmark
}

func (d *draft) usableRuns() (runs []run) {
	for _, v := range d.variants {
		runs = append(runs, v.runs...)
	}
	return runs
}

// chooseBenchmark keeps one, since a single CPU cost cannot fit two scripts or
// protocols. In order it prefers: sound runs, the baseline's script and
// protocol, a builtin script, the most runs, the first.
func (v *variant) chooseBenchmark(baseline benchmark) {
	soundRuns := map[benchmark]int{}
	for _, r := range v.runs {
		if r.flaw == "" {
			soundRuns[r.benchmark]++
		}
	}
	v.example = slices.MaxFunc(v.runs, func(a, b run) int {
		prefer := func(has func(r run) bool) int { return cmp.Compare(oneIf(has(a)), oneIf(has(b))) }
		return cmp.Or(
			prefer(func(r run) bool { return r.flaw == "" }),
			prefer(func(r run) bool { return r.script != "" }),
			prefer(func(r run) bool { return r.script == baseline.script && r.protocol == baseline.protocol }),
			prefer(func(r run) bool { return r.isBuiltin }),
			cmp.Compare(soundRuns[a.benchmark], soundRuns[b.benchmark]),
		)
	})
	v.benchmark = v.example.benchmark
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// admit returns why a run is of another benchmark, or else learns from it which releases remain possible.
func (v *variant) admit(r run) (reason string) {
	if reason = r.differenceFrom(v.benchmark); reason == "" {
		v.era = v.era.narrowed(r.era)
	}
	return reason
}

func (b benchmark) differenceFrom(kept benchmark) string {
	differ := func(what string, this, kept any) string {
		return fmt.Sprintf("%s is %.60q, not %.60q; give such runs to init on their own", what, fmt.Sprint(this), fmt.Sprint(kept))
	}
	switch {
	case b.script != kept.script:
		return differ("the script", b.script, kept.script)
	case b.protocol != kept.protocol:
		return differ("the query mode", b.protocol, kept.protocol)
	case b.partitions != kept.partitions:
		return differ("the number of partitions", b.partitions, kept.partitions)
	case !b.era.overlaps(kept.era):
		return differ("the release", b.era, kept.era)
	}
	return ""
}

// dropUnlikeRuns leaves, at each point, only runs with the same number of threads.
func (d *draft) dropUnlikeRuns(v *variant) {
	anyScale := slices.ContainsFunc(v.runs, func(r run) bool { return r.scale != 0 })
	threadsAt := map[[2]int]int{}
	for _, r := range v.runs {
		point := [2]int{r.scale, r.clients}
		threadsAt[point] = max(threadsAt[point], r.threads)
	}
	d.dropRuns(v, func(r run) string {
		switch {
		case r.scale == 0 && anyScale:
			return cutShort
		case r.threads != threadsAt[[2]int{r.scale, r.clients}]:
			return "fewer threads (-j) than other runs with as many clients"
		}
		return ""
	})
}

// dropRuns removes the runs that have a reason, with one warning for each reason.
func (d *draft) dropRuns(v *variant, reasonOf func(run) string) {
	var leftOut omissions
	v.runs = slices.DeleteFunc(v.runs, func(r run) bool {
		reason := reasonOf(r)
		if reason != "" {
			leftOut.add(r.at, reason)
		}
		return reason != ""
	})
	d.warnOf(leftOut, "run")
}
