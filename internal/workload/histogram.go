package workload

import (
	"math/bits"

	"github.com/bufsim/bufsim/sim"
)

// Histogram counts times in buckets that are at most 2% wide.
type Histogram struct {
	counts [48 << fineBits]float64
	total  float64
	sum    float64
}

const fineBits = 6

func (h *Histogram) add(t sim.Time) {
	counted := min(t, 1<<(48+fineBits-1)-1) // ten days
	shift := max(bits.Len64(uint64(counted))-fineBits-1, 0)
	h.counts[shift<<fineBits+int(counted>>shift)]++
	h.total++
	h.sum += float64(t)
}

// Merge adds other's times to h, each with a weight.
func (h *Histogram) Merge(other *Histogram, weight float64) {
	for i, n := range other.counts {
		h.counts[i] += float64(n * weight)
	}
	h.total += float64(other.total * weight)
	h.sum += float64(other.sum * weight)
}

// Count returns how many times there are, with their weights.
func (h *Histogram) Count() float64 { return h.total }

// Mean returns the mean time.
func (h *Histogram) Mean() sim.Time { return sim.Time(h.sum / max(h.total, 1)) }

// Percentile returns the time that so many percent do not exceed.
func (h *Histogram) Percentile(percent float64) sim.Time {
	seen := 0.0
	for i, n := range h.counts {
		if seen += n; n > 0 && 100*seen >= percent*h.total {
			shift := max(i>>fineBits-1, 0)
			return sim.Time(i-shift<<fineBits)<<shift + sim.Time(1)<<shift/2
		}
	}
	return 0
}
