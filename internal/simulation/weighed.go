package simulation

import (
	"math"

	"github.com/bufsim/bufsim/internal/workload"
)

// weighed is the waits and response times of a run whose timed windows also stand for the time skipped after them.
type weighed struct {
	times     map[string]float64
	latencies workload.Histogram
	byKind    []workload.Histogram
}

// take adds, so many times over, what a world has recorded since the last call.
func (all *weighed) take(w *World, weight float64) {
	recorded := weighed{times: map[string]float64{}, latencies: w.Driver.Latencies, byKind: w.Driver.ByKind}
	for name, spent := range w.Machine.TakeTimes() {
		recorded.times[name] = float64(spent)
	}
	all.add(&recorded, weight)
	w.Driver.Latencies = workload.Histogram{}
	clear(w.Driver.ByKind)
}

func (all *weighed) add(other *weighed, weight float64) {
	if all.times == nil {
		all.times, all.byKind = map[string]float64{}, make([]workload.Histogram, len(other.byKind))
	}
	for name, spent := range other.times {
		all.times[name] += math.Trunc(spent * weight)
	}
	all.latencies.Merge(&other.latencies, weight)
	for kind := range all.byKind {
		all.byKind[kind].Merge(&other.byKind[kind], weight)
	}
}
