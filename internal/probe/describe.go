package probe

import (
	"cmp"
	"fmt"

	"github.com/bufsim/bufsim/internal/cgroup"
	"github.com/bufsim/bufsim/internal/importers"
	"github.com/bufsim/bufsim/internal/settings"
)

const (
	fromSys  = "read from /sys"
	notInSys = "/sys does not say"
)

// describe starts a table with all that the kernel tells, and regroups the layout to match it.
func (h *Host) describe(l *layout) (*table, error) {
	counts := l.counts()
	counts.UnameMachine, counts.Model = h.unameMachine, processorName(h.root)
	match, err := importers.Nearest(counts)
	if err != nil {
		return nil, err
	}
	release := match.Machine.Linux
	unreadable := release.UnmarshalText([]byte(h.release))
	t, err := newTable(match.Machine.Preset, release)
	if err != nil {
		return nil, err
	}
	t.subject = cmp.Or(counts.Model, h.unameMachine)
	t.borrowed("preset", "the nearest one, "+match.Summary)
	t.borrowed("speed", "no loop tells how fast PostgreSQL runs; see bufsim calibrate")
	if t.measured("kernel", "uname -r"); unreadable != nil {
		t.failed("kernel", unreadable)
	}

	t.machine.Architecture = match.Machine.Architecture
	t.measured("architecture", "uname -m")
	if !match.SameArchitecture {
		t.warn("no bundled machine has this architecture (%s), so the costs of contention are a guess", h.unameMachine)
		t.borrowed("architecture", "the nearest to "+h.unameMachine)
	}
	sign := hypervisorSign(h.root)
	t.machine.Virtual = sign != ""
	t.measured("virtual", cmp.Or(sign, "no sign of a hypervisor"))

	h.describeTopology(t, l, counts, match.Machine)
	h.describeRAM(t)
	setSize(t, "os_page_size", &t.machine.OSPageSize, h.pageSize, "as the kernel gives it")
	setSize(t, "line_size", &t.machine.LineSize, l.cores[0].lineSize, fromSys)
	setSize(t, "l2_size", &t.machine.L2Size, l.privateCache(), fromSys)
	return t, nil
}

func (h *Host) describeTopology(t *table, l *layout, counts importers.Host, shaped settings.Machine) {
	if counts.L3Caches == 0 { // then a socket's cores are timed as if they shared one
		shaped.CoresPerL3 = shaped.Cores / shaped.Sockets
	}
	l.regroup(&shaped)
	preset := *t.machine
	copyTopology(t.machine, shaped)
	all := []string{"sockets", "numa_nodes", "cores", "cores_per_l3", "threads_per_core"}
	how := fromSys
	if !l.isEven(&shaped) {
		how += ", and made even"
		t.warn("the %d usable CPUs are spread unevenly; the model needs equal cores, caches and nodes, and has %d threads", l.threads, shaped.Threads())
	}
	for _, key := range all {
		t.measured(key, how)
	}
	if online := len(importers.CPUList(readText(h.root, cpuFolder+"/online"))); online > l.threads {
		t.measured("cores", fmt.Sprintf("%s; this process may use %d of the %d CPUs", how, l.threads, online))
	}
	if counts.Sockets != shaped.Sockets {
		t.measured("sockets", fmt.Sprintf("%s, whose %d packages are chips, clusters or virtual CPUs", fromSys, counts.Sockets))
	}
	if counts.Sockets == 0 {
		t.borrowed("sockets", notInSys+"; one for each node")
	}
	if counts.L3Caches == 0 {
		t.borrowed("cores_per_l3", notInSys+"; all of a socket")
	}
	if !l.hasTopology {
		t.borrowed("threads_per_core", notInSys+"; each CPU is taken for a core")
		t.warn("/sys shows no topology, so each CPU is taken for a core; check the counts")
	}
	if t.check() != nil {
		copyTopology(t.machine, preset)
		for _, key := range all {
			t.borrowed(key, "the host is larger than the model allows")
		}
		t.warn("the model cannot hold %d threads in %d sockets and %d nodes, so the topology is the preset's", l.threads, shaped.Sockets, shaped.NUMANodes)
	}
	if counts.L3Total == 0 {
		shaped.L3Size = 0
	}
	setSize(t, "l3_size", &t.machine.L3Size, shaped.L3Size, how)
}

func copyTopology(to *settings.Machine, from settings.Machine) {
	to.Sockets, to.NUMANodes, to.Cores = from.Sockets, from.NUMANodes, from.Cores
	to.CoresPerL3, to.ThreadsPerCore = from.CoresPerL3, from.ThreadsPerCore
}

func (h *Host) describeRAM(t *table) {
	ram, how := memoryInfo(h.root, "MemTotal"), "MemTotal"
	if limit := cgroup.MemoryLimit(h.root); limit < ram {
		ram, how = limit, "the control group's limit"
	}
	setSize(t, "ram", &t.machine.RAM, ram/settings.MB*settings.MB, how)
}

// setSize leaves the preset's size if the kernel gives none, or one with which the table would not run.
func setSize(t *table, key string, field *settings.Bytes, size settings.Bytes, how string) {
	if size == 0 {
		t.borrowed(key, "the kernel does not say")
		return
	}
	preset := *field
	*field = size
	if t.measured(key, how); t.check() != nil {
		t.failed(key, fmt.Errorf("the default scenario does not run with this host's %s", t.spell(key)))
		*field = preset
	}
}
