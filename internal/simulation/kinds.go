package simulation

import (
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/workload"
	"github.com/bufsim/bufsim/sim"
)

// kindTally adds up the transactions of one name.
type kindTally struct {
	name      string
	latencies workload.Histogram
	dedicated int // its own clients
}

func (t *tally) addKinds(w *World) {
	if t.kinds == nil {
		for kind, clients := range w.Driver.DedicatedClients() {
			t.kinds = append(t.kinds, kindTally{name: w.Driver.Kinds[kind], dedicated: clients})
		}
	}
	for kind := range t.kinds {
		t.kinds[kind].latencies.Merge(&w.weighed.byKind[kind], 1)
	}
}

func (t *tally) addDedicated(d *workload.Driver) {
	for kind := range t.kinds {
		t.kinds[kind].latencies.Merge(&d.Dedicated[kind], 1)
	}
}

// byTransaction shares the clients' transactions a second out among the kinds. A dedicated
// client never pauses, so its rate follows from its response time, however few have ended.
func (t *tally) byTransaction(rate float64) map[string]results.Transaction {
	all := map[string]results.Transaction{}
	for i := range t.kinds {
		k := &t.kinds[i]
		if k.latencies.Count() == 0 {
			continue
		}
		own := results.Transaction{LatencyMS: latencyOf(&k.latencies), Clients: k.dedicated}
		if k.dedicated > 0 {
			own.Throughput = float64(k.dedicated) / max(k.latencies.Mean(), 1).Seconds()
		} else {
			own.Throughput = rate * (k.latencies.Count() / t.latencies.Count())
		}
		all[k.name] = own
	}
	return all
}

func latencyOf(h *workload.Histogram) results.Latency {
	ms := func(time sim.Time) float64 { return float64(time) / float64(sim.Millisecond) }
	return results.Latency{Mean: ms(h.Mean()), P50: ms(h.Percentile(50)), P90: ms(h.Percentile(90)), P99: ms(h.Percentile(99))}
}
