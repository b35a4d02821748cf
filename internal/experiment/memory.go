package experiment

import (
	"cmp"
	"fmt"
	"math"
	"os"

	"github.com/pbnjay/memory"

	"github.com/bufsim/bufsim/internal/cgroup"
	"github.com/bufsim/bufsim/internal/results"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// HostMemory returns the memory that this process may use: the machine's, or
// less in a container, in a Slurm job or under ulimit.
func HostMemory() settings.Bytes {
	total := cmp.Or(settings.Bytes(memory.TotalMemory()), math.MaxInt64) // 0 means unknown
	return min(total, cgroup.MemoryLimit(os.DirFS("/")), ulimitAtStart().room)
}

// DescribeHostMemory writes HostMemory for a message, with its cause if that is a ulimit.
func DescribeHostMemory() string {
	host := HostMemory()
	if limit := ulimitAtStart(); limit.room == host && limit.flag != "" {
		return fmt.Sprintf("%s left under ulimit %s", Size(host), limit.flag)
	}
	return Size(host)
}

// UsableMemory returns the part of HostMemory that simulations may fill. The
// rest is for the system, and for garbage not yet collected.
func UsableMemory() settings.Bytes {
	host := HostMemory()
	return host - host/8
}

// Budget says how many points the host has memory for.
type Budget struct {
	Largest settings.Bytes // what the largest point needs
	Jobs    int            // how many of those that were wanted fit at once, at least one
}

// Budget fails if the host has too little memory for one of the points.
func (m Model) Budget(points []scenarios.Point, wantedJobs int) (Budget, error) {
	host := HostMemory()
	var largest settings.Bytes
	for _, p := range points {
		if p.Impossible != "" {
			continue
		}
		needed := m.Memory(p.Point)
		if needed > host {
			return Budget{}, fmt.Errorf("simulating %s with a pool of %s and %s needs %s of memory, and this host has %s; %s",
				p.Variant, Size(p.Postgres.SharedBuffers.Bytes()), results.Count(p.Clients, "client"), Size(needed), DescribeHostMemory(), remedy(p))
		}
		largest = max(largest, needed)
	}
	fit := UsableMemory() / max(largest, 1)
	return Budget{largest, int(max(1, min(settings.Bytes(wantedJobs), fit)))}, nil
}

func remedy(p scenarios.Point) string {
	const usual = "lower postgres.shared_buffers or the size of the data"
	if p.Workload.Has(settings.Insert, settings.Update) {
		return usual + ", or add fewer rows with a lower run.duration, run.max_steps or run.min_transactions"
	}
	return usual
}

// Size writes an amount of memory roughly, for a message.
func Size(b settings.Bytes) string {
	if b < settings.GB {
		return fmt.Sprintf("%d MB", (b+settings.MB-1)/settings.MB)
	}
	return fmt.Sprintf("%.1f GB", float64(b)/float64(settings.GB))
}
