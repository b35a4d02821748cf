package resolve

import (
	"fmt"

	"github.com/bufsim/bufsim/internal/settings"
)

const maxThreads = 2048

const (
	socketsKey    = "machine.sockets"
	nodesKey      = "machine.numa_nodes"
	coresKey      = "machine.cores"
	coresPerL3Key = "machine.cores_per_l3"
	threadsKey    = "machine.threads_per_core"
)

// fitTopology moves the counts that the user left alone so that they suit those
// that the user set, keeping the preset's proportions as far as it can. It
// returns what is still wrong.
func fitTopology(m, preset *settings.Machine, isSet func(key string) bool) []settings.Problem {
	if min(preset.Sockets, preset.NUMANodes, preset.Cores, preset.CoresPerL3) < 1 {
		return []settings.Problem{{Keys: []string{"machine.preset"}, Message: "the machine's preset gives no topology"}}
	}
	if !isSet(coresKey) {
		m.Cores = preset.Cores / preset.Sockets * m.Sockets
	}
	if !isSet(socketsKey) {
		m.Sockets = largestDivisor(m.Cores, preset.Sockets)
	}
	coresPerSocket := max(m.Cores/m.Sockets, 1)
	if !isSet(nodesKey) {
		m.NUMANodes = fitNodes(m, preset, coresPerSocket, isSet(coresPerL3Key))
	}
	if !isSet(coresPerL3Key) && topologyOf(m) != topologyOf(preset) {
		m.CoresPerL3 = coresPerDomain(m)
		if preset.CoresPerL3 < coresPerDomain(preset) { // chiplets keep their size
			m.CoresPerL3 = largestDivisor(m.CoresPerL3, preset.CoresPerL3)
		}
	}
	return checkTopology(m)
}

func topologyOf(m *settings.Machine) [3]int { return [3]int{m.Sockets, m.NUMANodes, m.Cores} }

// coresPerDomain returns the cores of a socket or of a node, whichever is smaller.
func coresPerDomain(m *settings.Machine) int { return max(m.Cores/max(m.Sockets, m.NUMANodes), 1) }

func fitNodes(m, preset *settings.Machine, coresPerSocket int, keepCaches bool) int {
	if preset.NUMANodes < preset.Sockets { // sockets on a shared bus
		return largestDivisor(m.Sockets, max(m.Sockets*preset.NUMANodes/preset.Sockets, 1))
	}
	pieces := coresPerSocket
	if keepCaches {
		pieces = max(coresPerSocket/m.CoresPerL3, 1)
	}
	return m.Sockets * largestDivisor(pieces, preset.NUMANodes/preset.Sockets)
}

// largestDivisor returns the largest divisor of n that is not above limit.
func largestDivisor(n, limit int) int {
	for n%limit != 0 {
		limit--
	}
	return limit
}

func checkTopology(m *settings.Machine) []settings.Problem {
	problem := func(keys []string, format string, args ...any) []settings.Problem {
		return []settings.Problem{{Keys: keys, Message: fmt.Sprintf(format, args...)}}
	}
	switch {
	case m.Threads() > maxThreads:
		return problem([]string{coresKey, socketsKey, threadsKey},
			"the machine has %d hardware threads (%d cores of %d), over the limit of %d", m.Threads(), m.Cores, m.ThreadsPerCore, maxThreads)
	case m.Cores%m.Sockets != 0:
		return problem([]string{coresKey, socketsKey},
			"machine.cores counts all cores, so it must be a multiple of the %d sockets, not %d", m.Sockets, m.Cores)
	case m.Cores%m.NUMANodes != 0:
		return problem([]string{nodesKey, coresKey, socketsKey},
			"machine.numa_nodes must divide the %d cores evenly, and %d does not", m.Cores, m.NUMANodes)
	case m.NUMANodes%m.Sockets != 0 && m.Sockets%m.NUMANodes != 0:
		return problem([]string{nodesKey, socketsKey, coresKey},
			"machine.numa_nodes must be a multiple or a divisor of the %d sockets, not %d", m.Sockets, m.NUMANodes)
	case m.Cores/m.Sockets%m.CoresPerL3 != 0:
		return problem([]string{coresPerL3Key, coresKey, socketsKey},
			"machine.cores_per_l3 must divide the %d cores of a socket evenly, and %d does not", m.Cores/m.Sockets, m.CoresPerL3)
	}
	return nil
}
