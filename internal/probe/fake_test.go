package probe

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

const ns, us = sim.Nanosecond, sim.Microsecond

// shape is a machine, numbered as x86 is: a thread of every core, and then the next.
type shape struct {
	sockets, nodes, caches, cores, threadsPerCore int
	offline                                       func(cpu int) bool
}

var (
	twoEpycs = shape{sockets: 2, nodes: 2, caches: 24, cores: 192, threadsPerCore: 2}
	desktop  = shape{sockets: 1, nodes: 1, caches: 1, cores: 8, threadsPerCore: 2}
)

func (s shape) part(cpu, parts int) int { return cpu % s.cores * parts / s.cores }

func (s shape) online(wanted func(cpu int) bool) (cpus []int) {
	for cpu := range s.cores * s.threadsPerCore {
		if wanted(cpu) && (s.offline == nil || !s.offline(cpu)) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// list writes the CPUs in one of so many equal parts of the machine.
func (s shape) list(part, parts int) string {
	cpus := s.online(func(cpu int) bool { return s.part(cpu, parts) == part })
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(cpus), "[]"), " ", ",")
}

// fake is a host of a shape, and its stopwatch, whose times are known.
type fake struct {
	*Host
	shape
	files fstest.MapFS
	times map[string]sim.Time
	// disturb, if set, may change what a timing gives.
	disturb func(what string, t turn, took sim.Time) (sim.Time, error)

	home      core
	filled    settings.Bytes
	fileFault error
	pairs     map[pair]bool
	usedCPUs  map[int]bool
	spent     time.Duration
	isClosed  bool
}

func newFake(s shape) *fake {
	f := &fake{shape: s, files: fstest.MapFS{}, pairs: map[pair]bool{}, usedCPUs: map[int]bool{}}
	f.Host = &Host{
		root: f.files, allowed: s.online(func(int) bool { return true }), stopwatch: f,
		unameMachine: "x86_64", release: "6.8.0-41-generic", pageSize: 4 * settings.KB, ownLimit: settings.TB,
	}
	f.times = map[string]sim.Time{
		"same cache": 31 * ns, "same socket": 112 * ns, "remote": 251 * ns, "atomic": 5 * ns, "pause": 21 * ns,
		"cache": 15 * ns, "own node": 100 * ns, "near node": 120 * ns, "far node": 220 * ns,
		"wake call": 2 * us, "wake-up": 5 * us, "idle exit": 40 * us, "byte": 500 * ns, "page": 6 * us,
	}
	f.write("proc/cpuinfo", "model name\t: AMD EPYC 9654 96-Core Processor\nflags\t\t: fpu sse2")
	f.write("proc/meminfo", "MemTotal:       263921234 kB\nMemAvailable:   200000000 kB")
	f.write(cpuFolder+"/online", s.list(0, 1))
	for node := range s.nodes {
		f.write(fmt.Sprintf("%s/node%d/cpulist", nodeFolder, node), s.list(node, s.nodes))
	}
	for _, cpu := range f.allowed {
		folder, siblings := fmt.Sprintf("%s/cpu%d/", cpuFolder, cpu), s.list(cpu%s.cores, s.cores)
		f.write(folder+"topology/thread_siblings_list", siblings)
		f.write(folder+"topology/physical_package_id", fmt.Sprint(s.part(cpu, s.sockets)))
		for i, cache := range [][4]string{
			{"1", "Data", "32K", siblings}, {"1", "Instruction", "32K", siblings},
			{"2", "Unified", "1024K", siblings}, {"3", "Unified", "32768K", s.list(s.part(cpu, s.caches), s.caches)},
		} {
			for j, name := range []string{"level", "type", "size", "shared_cpu_list"} {
				f.write(fmt.Sprintf("%scache/index%d/%s", folder, i, name), cache[j])
			}
			f.write(fmt.Sprintf("%scache/index%d/coherency_line_size", folder, i), "64")
		}
	}
	return f
}

func (f *fake) write(name, text string) { f.files[name] = &fstest.MapFile{Data: []byte(text + "\n")} }

// replace rewrites the files whose names match, or removes them if the text is empty.
func (f *fake) replace(pattern, text string) {
	matches := regexp.MustCompile(pattern).MatchString
	for name := range f.files {
		if matches(name) && text == "" {
			delete(f.files, name)
		} else if matches(name) {
			f.write(name, text)
		}
	}
}

func (f *fake) took(what string, t turn, more sim.Time, cpus ...int) (sim.Time, error) {
	f.spent += t.length
	for _, cpu := range cpus {
		f.usedCPUs[cpu] = true
	}
	if f.disturb != nil {
		return f.disturb(what, t, f.times[what]+more)
	}
	return f.times[what] + more, nil
}

func (f *fake) differ(a, b, parts int) bool { return f.part(a, parts) != f.part(b, parts) }

func (f *fake) transfer(t turn, p pair) (sim.Time, error) {
	f.pairs[p] = true
	switch {
	case f.differ(p.from, p.to, f.sockets):
		return f.took("remote", t, 0, p.from, p.to)
	case f.differ(p.from, p.to, f.caches):
		return f.took("same socket", t, 0, p.from, p.to)
	case f.differ(p.from, p.to, f.cores):
		return f.took("same cache", t, 0, p.from, p.to)
	}
	return f.took("atomic", t, 0, p.from, p.to)
}

func (f *fake) memoryRead(t turn, cpu int) (sim.Time, error) {
	switch {
	case !f.differ(cpu, f.home.cpu, f.nodes):
		return f.took("own node", t, 0, cpu)
	case f.differ(cpu, f.home.cpu, f.sockets):
		return f.took("far node", t, 0, cpu)
	}
	return f.took("near node", t, 0, cpu)
}

func (f *fake) atomic(t turn, cpu int) (sim.Time, error) { return f.took("atomic", t, 0, cpu) }
func (f *fake) pause(t turn, cpu int) (sim.Time, error)  { return f.took("pause", t, 0, cpu) }

func (f *fake) cacheRead(t turn, cpu int, _, _ settings.Bytes) (sim.Time, error) {
	return f.took("cache", t, 0, cpu)
}

func (f *fake) wakeCall(t turn, p pair, _ sim.Time) (sim.Time, error) {
	return f.took("wake call", t, 0, p.from, p.to)
}

// wakeUp has a core that sleeps deeply after 200 us.
func (f *fake) wakeUp(t turn, p pair, rest sim.Time) (sim.Time, error) {
	if rest > 200*us {
		return f.took("wake-up", t, f.times["idle exit"], p.from, p.to)
	}
	return f.took("wake-up", t, 0, p.from, p.to)
}

func (f *fake) fileRead(t turn, cpu int, length settings.Bytes) (sim.Time, error) {
	if length == settings.PageSize {
		return f.took("page", t, 0, cpu)
	}
	return f.took("byte", t, 0, cpu)
}

func (f *fake) fillMemory(_ context.Context, home core, size, _ settings.Bytes) error {
	f.home, f.filled = home, f.filled+size
	return nil
}

func (f *fake) fillFile(_ context.Context, _ core, size settings.Bytes) error {
	f.filled += 2 * size
	return f.fileFault
}

func (f *fake) close() { f.isClosed = true }

// outcome is a probe's result, and the machine that a scenario makes of it.
type outcome struct {
	*testing.T
	Result
	machine *settings.Machine
}

var markedLine = regexp.MustCompile(`^(#.*|\[machine\]|\w+ = .* # (measured|borrowed): \S.*)\n$`)

// run requires what every table must do: run without a warning, and mark each value.
func run(t *testing.T, h *Host, duration time.Duration) outcome {
	t.Helper()
	result, err := h.Run(t.Context(), duration, func() {})
	if err != nil {
		t.Fatal(err)
	}
	scenario, err := parse(result.TOML)
	if err != nil || len(scenario.Warnings) > 0 {
		t.Fatalf("%v, %+v, from:\n%s", err, scenario, result.TOML)
	}
	for line := range strings.Lines(result.TOML) {
		if !markedLine.MatchString(line) {
			t.Errorf("no mark on %q", line)
		}
	}
	return outcome{t, result, &scenario.Points[0].Machine}
}

func (f *fake) probe(t *testing.T) outcome {
	t.Helper()
	return run(t, f.Host, DefaultDuration)
}

// has requires lines that start as given, whatever their padding.
func (o outcome) has(starts ...string) {
	o.Helper()
	for _, start := range starts {
		if !strings.Contains(regexp.MustCompile(` +`).ReplaceAllString(o.TOML, " "), "\n"+start) {
			o.Errorf("no line starts with %q in:\n%s", start, o.TOML)
		}
	}
}

// warns requires just so many warnings, with these parts.
func (o outcome) warns(parts ...string) {
	o.Helper()
	if !slices.EqualFunc(o.Warnings, parts, strings.Contains) {
		o.Errorf("the warnings are %q, want %q", o.Warnings, parts)
	}
}

func (o outcome) hasTopology(sockets, nodes, cores, coresPerL3, threadsPerCore int) {
	o.Helper()
	m := o.machine
	got, want := [...]int{m.Sockets, m.NUMANodes, m.Cores, m.CoresPerL3, m.ThreadsPerCore}, [...]int{sockets, nodes, cores, coresPerL3, threadsPerCore}
	if got != want {
		o.Errorf("sockets, nodes, cores, cores to a cache and threads to a core are %v, want %v", got, want)
	}
}
