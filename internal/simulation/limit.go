package simulation

import (
	"maps"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/basis"
)

// A lock costs more than its waits show: sleeping, waking and the work under it count as CPU, and getting a CPU again as RunQueue.
var (
	lockPart  = basis.Estimated(0.08, "from what part of the time on the CPU a lock's waits count as the limit")
	otherPart = basis.Estimated(0.18, "from what part of the time on the CPU another wait counts as the limit")
)

// limitedBy names the wait that holds throughput back, or "CPU", which includes waiting for a CPU or for the client.
// Sleeping on a lock, spinning on it and waiting for its line count together, under the name of the largest.
func limitedBy(shares map[string]float64) string {
	largest, most := "CPU", 0.0
	for _, event := range slices.Sorted(maps.Keys(shares)) {
		kind, name, isWait := strings.Cut(event, ":")
		if !isWait || kind == "Client" {
			continue
		}
		share, least := shares[event], otherPart
		if onLock := shares["LWLock:"+name] + shares["Spin:"+name]; onLock > 0 && (kind == "LWLock" || kind == "Spin" || kind == "Stall") {
			share, least = onLock+shares["Stall:"+name], lockPart
		}
		if share > least*shares["CPU"] && (share > most || share == most && shares[event] > shares[largest]) {
			largest, most = event, share
		}
	}
	return largest
}
