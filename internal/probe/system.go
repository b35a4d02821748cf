package probe

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/cgroup"
	"github.com/bufsim/bufsim/internal/importers"
	"github.com/bufsim/bufsim/internal/settings"
)

func processorName(root fs.FS) string {
	info := readText(root, "proc/cpuinfo")
	return cmp.Or(labelled(info, "model name"), labelled(info, "cpu")) // the second is POWER's
}

var (
	virtualFirmware = regexp.MustCompile(`QEMU|KVM|VMware|Xen|Virtual|Parallels|OpenStack|Cloud Hypervisor|Amazon EC2|Google Compute Engine|Alibaba Cloud`)
	// Clouds rent whole machines under the same vendor's name.
	bareMetal = regexp.MustCompile(`\.metal\b`)
)

// hypervisorSign returns what shows the kernel to be a guest, or nothing.
func hypervisorSign(root fs.FS) string {
	info := readText(root, "proc/cpuinfo")
	flags := strings.Fields(labelled(info, "flags"))
	firmware := readText(root, "sys/class/dmi/id/sys_vendor") + " " + readText(root, "sys/class/dmi/id/product_name")
	deviceTree := readText(root, "sys/firmware/devicetree/base/compatible") + readText(root, "sys/firmware/devicetree/base/hypervisor/compatible")
	switch {
	case slices.Contains(flags, "hypervisor"):
		return "the processor's flags name a hypervisor"
	case readText(root, "sys/hypervisor/type") != "":
		return "/sys/hypervisor names one"
	case len(flags) > 0: // only x86 has flags, and they can be relied on
		return ""
	case labelled(info, "platform") == "pSeries":
		return "the platform is pSeries"
	case virtualFirmware.MatchString(firmware) && !bareMetal.MatchString(firmware), strings.Contains(deviceTree, "virt"), strings.Contains(deviceTree, "kvm"):
		return "the firmware is a virtual machine's"
	}
	return ""
}

// memoryInfo returns a line of /proc/meminfo, or 0.
func memoryInfo(root fs.FS, label string) settings.Bytes {
	return kilobytes(labelled(readText(root, "proc/meminfo"), label))
}

// freeMemory returns what the probe could take without harm to the server beside it.
func (h *Host) freeMemory() settings.Bytes {
	return min(cmp.Or(memoryInfo(h.root, "MemAvailable"), h.ownLimit), h.ownLimit, cgroup.MemoryRoom(h.root))
}

// homeCore returns a core whose own node has memory that this process may use.
func (h *Host) homeCore(l *layout) (home core, found bool) {
	nodes := importers.CPUList(labelled(readText(h.root, "proc/self/status"), "Mems_allowed_list"))
	i := slices.IndexFunc(l.cores, func(c core) bool { return nodes == nil || slices.Contains(nodes, c.node) })
	return l.cores[max(i, 0)], i >= 0
}
