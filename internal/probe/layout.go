package probe

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/importers"
	"github.com/bufsim/bufsim/internal/settings"
)

const (
	cpuFolder  = "sys/devices/system/cpu"
	nodeFolder = "sys/devices/system/node"
)

// unknown stands for a socket or a cache that /sys does not name.
const unknown = -1

// core is a core that has a usable CPU. Its caches are named by their first CPUs.
type core struct {
	cpu                  int // the one that it is timed on
	l2, l3, node, socket int
	l2Size, l3Size       settings.Bytes
	lineSize             settings.Bytes
}

// layout is where the usable CPUs lie.
type layout struct {
	cores       []core
	threads     int
	hasTopology bool // without it, each CPU is taken for a core
}

func readLayout(root fs.FS, allowed []int) *layout {
	l := &layout{threads: len(allowed)}
	nodeOf, seen := readNodes(root), map[int]bool{}
	for _, cpu := range allowed {
		folder := fmt.Sprintf("%s/cpu%d", cpuFolder, cpu)
		if first := firstCPU(root, folder+"/topology/thread_siblings_list"); first != unknown {
			if seen[first] {
				continue
			}
			seen[first], l.hasTopology = true, true
		}
		c := core{cpu: cpu, node: nodeOf[cpu], socket: unknown, l2: unknown, l3: unknown}
		if socket, err := strconv.Atoi(readText(root, folder+"/topology/physical_package_id")); err == nil {
			c.socket = socket
		}
		c.readCaches(root, folder)
		l.cores = append(l.cores, c)
	}
	return l
}

func firstCPU(root fs.FS, file string) int {
	if cpus := importers.CPUList(readText(root, file)); len(cpus) > 0 {
		return cpus[0]
	}
	return unknown
}

// readNodes returns each CPU's node. A kernel without NUMA has no such folder, and so all are in node 0.
func readNodes(root fs.FS) map[int]int {
	nodeOf := map[int]int{}
	lists, _ := fs.Glob(root, nodeFolder+"/node[0-9]*/cpulist")
	for _, list := range lists {
		node := wholeNumber(strings.TrimPrefix(path.Base(path.Dir(list)), "node"))
		for _, cpu := range importers.CPUList(readText(root, list)) {
			nodeOf[cpu] = int(node)
		}
	}
	return nodeOf
}

func (c *core) readCaches(root fs.FS, cpuFolder string) {
	for index := 0; ; index++ {
		folder := fmt.Sprintf("%s/cache/index%d/", cpuFolder, index)
		level := readText(root, folder+"level")
		if level == "" {
			return
		}
		if readText(root, folder+"type") == "Instruction" {
			continue
		}
		c.lineSize = cmp.Or(c.lineSize, settings.Bytes(wholeNumber(readText(root, folder+"coherency_line_size"))))
		name, size := firstCPU(root, folder+"shared_cpu_list"), kilobytes(readText(root, folder+"size"))
		switch level {
		case "2":
			c.l2, c.l2Size = name, size
		case "3":
			c.l3, c.l3Size = name, size
		}
	}
}

func l3Of(c core) int     { return c.l3 }
func nodeOf(c core) int   { return c.node }
func socketOf(c core) int { return c.socket }

// oneOfEach returns the first core of each cache, node or socket that has a name.
func oneOfEach(cores []core, groupOf func(core) int) (firsts []core) {
	seen := map[int]bool{unknown: true}
	for _, c := range cores {
		if !seen[groupOf(c)] {
			seen[groupOf(c)], firsts = true, append(firsts, c)
		}
	}
	return firsts
}

func (l *layout) where(wanted func(core) bool) []core {
	return slices.DeleteFunc(slices.Clone(l.cores), func(c core) bool { return !wanted(c) })
}

// counts returns what the choice of a preset goes by.
func (l *layout) counts() importers.Host {
	counts := importers.Host{
		Threads: l.threads, Cores: len(l.cores),
		Sockets: len(oneOfEach(l.cores, socketOf)), Nodes: len(oneOfEach(l.cores, nodeOf)),
	}
	for _, c := range oneOfEach(l.cores, l3Of) {
		counts.L3Caches++
		counts.L3Total += c.l3Size
	}
	return counts
}

// privateCache returns a core's part of its L2 cache, which some processors give to a cluster of cores.
func (l *layout) privateCache() settings.Bytes {
	first := l.cores[0]
	if first.l2 == unknown {
		return first.l2Size
	}
	sharers := l.where(func(c core) bool { return c.l2 == first.l2 })
	return first.l2Size / settings.Bytes(len(sharers)) / settings.KB * settings.KB
}

// isEven reports whether the model has as many threads, and each cache and node as many cores, as the host.
func (l *layout) isEven(m *settings.Machine) bool {
	for _, groupOf := range []func(core) int{l3Of, nodeOf} {
		firsts := oneOfEach(l.cores, groupOf)
		for _, first := range firsts {
			if members := l.where(func(c core) bool { return groupOf(c) == groupOf(first) }); len(members)*len(firsts) != m.Cores {
				return false
			}
		}
	}
	return l.threads == m.Threads()
}

// regroup gives the cores the model's sockets and caches, so that two cores are timed for the distance that it puts between them.
// The kernel's sockets may be POWER's chips, ARM's clusters, or a guest's single CPUs.
func (l *layout) regroup(m *settings.Machine) {
	slices.SortStableFunc(l.cores, func(a, b core) int { return cmp.Or(a.node-b.node, a.socket-b.socket) })
	chipOf := socketOf
	if l.cores[0].socket == unknown {
		chipOf = nodeOf
	}
	chips := oneOfEach(l.cores, chipOf)
	for i, c := range l.cores {
		chip := slices.IndexFunc(chips, func(first core) bool { return chipOf(first) == chipOf(c) })
		socket := max(chip, 0) * m.Sockets / len(chips)
		l.cores[i].socket = socket
		switch {
		case m.Architecture == "power": // each core's slice of the chip's cache is listed as a cache
			l.cores[i].l3 = chip
		case c.l3 == unknown:
			l.cores[i].l3 = socket
		}
	}
}
