package explain

import (
	"cmp"
	"maps"
	"slices"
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

// sortLargestFirst keeps equal items in their order.
func sortLargestFirst[T any, Size cmp.Ordered](items []T, size func(T) Size) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(size(b), size(a)) })
}

// largestFirst returns a map's keys in the order of their values, and then of their names.
func largestFirst[Size cmp.Ordered](sizes map[string]Size) []string {
	keys := slices.Sorted(maps.Keys(sizes))
	sortLargestFirst(keys, func(key string) Size { return sizes[key] })
	return keys
}

// fraction is part over whole, or 0 if there is no whole.
func fraction[Part, Whole ~int64 | ~float64](part Part, whole Whole) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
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
