package importers

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// hardware is the online part of what lscpu tells of; zero stands for what it does not tell.
type hardware struct {
	architecture   settings.Architecture
	unameMachine   string // the architecture in lscpu's words
	model          string
	threads        int
	threadsPerCore int
	coresPerSocket int
	sockets        int
	packages       int // "Physical sockets", on POWER
	nodes          int
	hasUnevenNodes bool
	isPartial      bool // some CPUs are offline
	l3Caches       int
	l3Size         settings.Bytes
	l3SizeIsTotal  bool
	ram            settings.Bytes
}

const (
	power settings.Architecture = "power"
	arm64 settings.Architecture = "arm64"
)

var architectures = map[string]settings.Architecture{
	"x86_64": "x86-64", "amd64": "x86-64", "i386": "x86-32", "i486": "x86-32", "i586": "x86-32", "i686": "x86-32",
	"ppc64le": power, "ppc64": power, "ppc": power, "aarch64": arm64, "arm64": arm64, "ia64": "ia64",
}

var (
	unmodelledArchitecture = regexp.MustCompile(`^(s390x?|(riscv|loongarch|sparc|mips|parisc)(32|64)?|armv\dl)$`)
	memorySize             = regexp.MustCompile(`^(\d{1,12})(?: ?kB)?$`)
)

func readLscpu(file File, out *remarks) (hardware, error) {
	all, err := lscpuFields(file)
	if err != nil {
		return hardware{}, err
	}
	if all, err = understood(all, file.name, out); err != nil {
		return hardware{}, err
	}
	h := hardware{
		unameMachine: all.find(architectureLabel).value,
		model:        strings.TrimPrefix(all.find(modelLabel).value, "-"),
		packages:     all.count(packagesLabel),
	}
	h.architecture = architectures[strings.ToLower(h.unameMachine)]
	if m := memorySize.FindStringSubmatch(all.find(memoryLabel).value); m != nil {
		h.ram = settings.Bytes(wholeNumber(m[1])) * settings.KB
	}
	t := all.topology()
	if t.online == 0 {
		return h, fmt.Errorf("%s: lscpu shows no online CPU", all.find(threadsLabel).at)
	}
	if t.cores > t.cpus && !t.isOfHost { // some containers hide the other CPUs altogether
		t.cpus = t.cores * max(1, t.threadsPerCore)
	}
	if t.cores > 0 && !t.isConsistent() {
		out.warn("%s: %d cores of %d threads do not make the %d CPUs that lscpu shows; check [machine]",
			all.find(threadsLabel).at, t.cores, t.threadsPerCore, t.online)
	}
	h.readL3(all)
	h.takeOnlinePart(t, out)
	return h, nil
}

// cacheSize matches "20480K", the size of one cache, and "71,5 MiB (2 instances)", a total.
var cacheSize = regexp.MustCompile(`^(\d{1,12}(?:[.,]\d+)?) ?(?:([KMG])(iB)?|B)?(?: ?[(（]\D*(\d+).*)?$`)

func (h *hardware) readL3(all fields) {
	for _, f := range all {
		m := cacheSize.FindStringSubmatch(f.value)
		if m == nil || !f.isL3() {
			continue
		}
		size, _ := strconv.ParseFloat(strings.Replace(m[1], ",", ".", 1), 64)
		unit := map[string]settings.Bytes{"": 1, "K": settings.KB, "M": settings.MB, "G": settings.GB}[m[2]]
		h.l3Size = settings.Bytes(min(size*float64(unit), float64(settings.TB)))
		h.l3SizeIsTotal = m[2] == "" || m[3] != ""
		h.l3Caches = count(m[4])
	}
}
