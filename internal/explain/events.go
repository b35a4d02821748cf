package explain

import (
	"strings"
)

// A wait event is a kind and a name, as in "LWLock:BufferMapping". This package
// goes by kinds alone, so a new event needs no change here.

const (
	onCPU    = "CPU"
	runQueue = "RunQueue"
)

func kindOf(event string) string {
	kind, _, _ := strings.Cut(event, ":")
	return kind
}

func nameOf(event string) string { return strings.TrimPrefix(event, kindOf(event)+":") }

// isServerWait reports whether the server holds a backend up in the event,
// as opposed to its working, lacking a CPU, or having nothing to do.
func isServerWait(event string) bool {
	return event != onCPU && event != runQueue && kindOf(event) != "Client"
}

// inServer returns the share of the clients' time that is not spent waiting for the client.
func (v *Variant) inServer() (share float64) {
	for _, event := range largestFirst(v.Time) {
		if kindOf(event) != "Client" {
			share += v.Time[event]
		}
	}
	return share
}

// microseconds turns a share of the clients' time into time for each transaction.
func (v *Variant) microseconds(share float64) float64 { return float64(share * v.CycleUS) }
