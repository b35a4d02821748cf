package probe

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/cgroup"
)

// load is how some CPUs have spent their time since the kernel started, in its ticks.
type load struct {
	all, idle int64
	own       int64 // by this process
}

func readLoad(root fs.FS, cpus []int) (l load) {
	// The columns of /proc/stat. The later ones repeat parts of the earlier.
	const idle, ioWait, steal = 4, 5, 8
	for line := range strings.Lines(readText(root, "proc/stat")) {
		words := strings.Fields(line)
		if len(words) <= steal {
			continue
		}
		if cpu, isCPU := strings.CutPrefix(words[0], "cpu"); !isCPU || cpu == "" || !slices.Contains(cpus, int(wholeNumber(cpu))) {
			continue
		}
		for _, ticks := range words[1 : steal+1] {
			l.all += wholeNumber(ticks)
		}
		l.idle += wholeNumber(words[idle]) + wholeNumber(words[ioWait])
	}
	// Those of /proc/self/stat, after the program's name, which may have blanks.
	const user, system = 11, 12
	stat := readText(root, "proc/self/stat")
	if words := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(words) > system {
		l.own = wholeNumber(words[user]) + wholeNumber(words[system])
	}
	return l
}

// othersSince returns the share of the CPUs' time that went to other processes, and to other guests.
func (l load) othersSince(before load) float64 {
	all := l.all - before.all
	return float64(all-(l.idle-before.idle)-(l.own-before.own)) / float64(max(all, 1))
}

// mostlyBusySince allows for the tick that rounding may have taken from the idle time.
func (l load) mostlyBusySince(before load) bool {
	return 2*(l.idle-before.idle+1) < l.all-before.all
}

// warnOfDisturbances says what may have bent even the figures that were steady.
func (h *Host) warnOfDisturbances(t *table, before load) {
	const busyShare = 0.1
	if others := readLoad(h.root, h.allowed).othersSince(before); others > busyShare {
		t.warn("the host is busy: others took %.0f%% of its CPUs' time, so the times may be too long; probe again when it is idle", 100*others)
	}
	if quota := cgroup.CPUQuota(h.root); quota < float64(len(h.allowed)) {
		t.warn("the control group allows the time of %.3g of the %d CPUs; the model has no such quota, so lower machine.cores to stand for it", quota, len(h.allowed))
	}
	if t.machine.Virtual {
		t.warn("this is a virtual machine: its topology may not be the hardware's, and its CPUs may move or share cores; probe twice and compare")
	}
}
