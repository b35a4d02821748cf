// Package probe measures the machine that bufsim runs on, and writes a [machine] table for it.
//
// The table starts as the nearest preset. A value replaces the preset's only if it
// could be measured steadily; otherwise it stays borrowed, with the reason.
//
// # Left out of probe
//
//   - speed, loaded_clock, smt_throughput, tlb_miss, the disks and the constants of a contended cache line are always borrowed from the
//     preset.
//   - A guest's topology is what its hypervisor shows, and uneven counts are made even.
//   - The times of a lone thread come from the cores under one cache. On POWER, Go's atomics have lighter barriers than PostgreSQL's.
//   - Several sockets, nodes and caches have been tested only on made-up /sys trees, and arm64 only under emulation.
package probe

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/bufsim/bufsim/internal/settings"
)

const (
	// DefaultDuration is long enough for the rounds to meet a neighbour's changing load.
	DefaultDuration = 20 * time.Second
	// ShortestDuration gives each turn a few of the ticks in which the kernel counts a CPU's idle time.
	ShortestDuration = 5 * time.Second
)

// overrun is how far a slow host may go beyond the duration, with its preparations.
const overrun = 25 * time.Second

// Host is a machine to measure. ThisHost returns the real one.
type Host struct {
	root         fs.FS // holds proc and sys
	allowed      []int // the online CPUs in the affinity mask
	unameMachine string
	release      string // as uname -r prints it
	pageSize     settings.Bytes
	ownLimit     settings.Bytes // on this process's memory
	stopwatch    stopwatch
}

// Result is a scenario that has only a [machine] table. Its comments repeat the warnings.
type Result struct {
	TOML     string
	Warnings []string
}

// Run times things for about so long, and calls advance after each of the Rounds.
// What cannot be measured is no error.
func (h *Host) Run(ctx context.Context, duration time.Duration, advance func()) (Result, error) {
	layout := readLayout(h.root, h.allowed)
	t, err := h.describe(layout)
	if err != nil {
		return Result{}, err
	}
	limited, cancel := context.WithTimeout(ctx, duration+overrun)
	defer cancel()
	defer h.stopwatch.close()

	all := h.plan(limited, layout, t.machine)
	before := readLoad(h.root, h.allowed)
	all.take(limited, duration, advance)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	h.warnOfDisturbances(t, before)
	t.addTimings(all)
	if err := t.check(); err != nil {
		return Result{}, fmt.Errorf("bufsim cannot simulate this host:\n%w", err)
	}
	return Result{t.toml(), t.warnings}, nil
}
