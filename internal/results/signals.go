package results

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/internal/exact"
	"github.com/bufsim/bufsim/internal/trust"
)

// Calibrated names the nearest point to which the scenario's own values were fitted.
type Calibrated struct {
	Clients int `json:"clients"`
	// SameDesign is false if that point has another variant, or other values of the sweep.
	SameDesign bool `json:"same_design"`
}

// isContention reports whether a wait event is for a lock or a cache line. The wait for WALWriteLock is one for the disk.
func isContention(event string) bool {
	kind, _, _ := strings.Cut(event, ":")
	return slices.Contains([]string{"LWLock", "Spin", "Stall", "Lock", "IPC"}, kind) && !isDisk(event)
}

func isDisk(event string) bool {
	return strings.HasPrefix(event, "IO:") || event == "LWLock:WALWrite" || event == "IPC:BufferIO" || event == "LWLock:BufferIO"
}

// busyShare returns the share of some events in the time that backends neither wait for a CPU nor for their clients.
func (f *Figures) busyShare(counts func(event string) bool) float64 {
	var part, whole float64
	for _, event := range slices.Sorted(maps.Keys(f.Time)) {
		if event == "RunQueue" || strings.HasPrefix(event, "Client:") {
			continue
		}
		if whole += f.Time[event]; counts(event) {
			part += f.Time[event]
		}
	}
	if whole == 0 {
		return 0
	}
	return part / whole
}

// Contention returns the share of the backends' own time that goes to locks and cache lines.
func (f *Figures) Contention() float64 { return f.busyShare(isContention) }

func (f *Figures) spinning() float64 {
	return f.busyShare(func(event string) bool { return strings.HasPrefix(event, "Spin:") })
}

// Signals returns what the range of p's throughput depends on.
func (p *Point) Signals() trust.Signals {
	s := trust.Signals{
		"always": 1, "contention": p.Contention(), "spinning": p.spinning(), "disks": p.busyShare(isDisk), "run_queue": p.Time["RunQueue"],
		"not_simulated": float64(min(len(p.NotSimulated), 1)),
	}
	if c := p.Calibrated; c == nil {
		s["uncalibrated"] = 1
	} else {
		s["distance"] = math.Sqrt(math.Abs(exact.Log(float64(p.Clients)/float64(c.Clients))) / math.Ln2)
		if !c.SameDesign {
			s["other_design"] = 1
		}
	}
	return s
}

// ChangeSignals returns what the range of the change from base to p depends on.
func ChangeSignals(base, p *Point) trust.Signals {
	s := trust.Signals{
		"always": 1, "size": math.Abs(exact.Log(p.Throughput / base.Throughput)),
		"contention": max(base.Contention(), p.Contention()), "spinning": max(base.spinning(), p.spinning()),
		"disks": max(base.busyShare(isDisk), p.busyShare(isDisk)), "not_simulated": float64(min(len(base.NotSimulated)+len(p.NotSimulated), 1)),
	}
	if base.Release != p.Release {
		s["other_release"] = 1
	}
	return s
}

// FillRange sets p's Range90.
func (p *Point) FillRange() {
	if !p.Failed() && p.Throughput > 0 {
		p.Range90 = trust.Fitted.Point.Range(p.Throughput, p.CI95, p.Signals())
	}
}
