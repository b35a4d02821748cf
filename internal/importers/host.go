package importers

import (
	"strings"

	"github.com/bufsim/bufsim/internal/settings"
)

// Host is a machine's usable CPUs as its kernel counts them. Zero stands for unknown.
type Host struct {
	UnameMachine   string // as uname -m prints it
	Model          string
	Threads, Cores int
	Sockets, Nodes int
	L3Caches       int
	L3Total        settings.Bytes
}

// Match is a host in the model's terms.
type Match struct {
	// Machine is the nearest preset, with the host's architecture and topology.
	Machine settings.Machine
	// Summary describes that preset.
	Summary string
	// SameArchitecture is false if no bundled machine has the host's.
	SameArchitecture bool
}

// Nearest chooses a preset for a host, and shapes it, as Init does for the output of lscpu.
func Nearest(host Host) (Match, error) {
	h := hardware{
		architecture: architectures[strings.ToLower(host.UnameMachine)], model: host.Model,
		l3Caches: host.L3Caches, l3Size: host.L3Total, l3SizeIsTotal: true,
	}
	threadsPerCore := (host.Threads + host.Cores/2) / host.Cores // the nearest, where cores differ
	h.takeOnlinePart(topology{
		cpus: host.Threads, online: host.Threads, threadsPerCore: threadsPerCore,
		cores: settings.DivideUp(host.Threads, threadsPerCore), sockets: host.Sockets, statedNodes: host.Nodes,
	}, &remarks{})
	preset, summary, err := h.nearestPreset()
	if err != nil {
		return Match{}, err
	}
	return Match{h.shape(preset), summary, h.architecture == preset.Architecture}, nil
}

// CPUList returns the numbers in one of the kernel's lists, such as "0-7,16-23", or none if it is no list.
func CPUList(text string) (numbers []int) {
	set, _ := readCPUs(strings.TrimSpace(text))
	for n := range set.BitLen() {
		if set.Bit(n) == 1 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
