package probe

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bufsim/bufsim/internal/settings"
)

func thisHost(t *testing.T) *Host {
	h, err := ThisHost()
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestThisHostGetsATable(t *testing.T) {
	h := thisHost(t)
	h.allowed = h.allowed[len(h.allowed)-1:]
	got := run(t, h, time.Second)
	got.hasTopology(1, 1, 1, 1, 1)
	got.has(`kernel = "` + h.release + `" # measured`)
}

func TestWakeUpsGiveTheProcessItsCPUsBack(t *testing.T) {
	h := thisHost(t)
	_, _ = h.stopwatch.wakeUp(turn{ctx: t.Context(), length: time.Millisecond}, pair{h.allowed[0], h.allowed[len(h.allowed)-1]}, rests[0])
	if after := thisHost(t).allowed; len(after) != runtime.NumCPU() {
		t.Errorf("the mask is now %v", after)
	}
}

// The collector stops every thread, which must not leave one waiting for the other.
func TestPairsOfThreadsEndWhileGarbageIsCollected(t *testing.T) {
	h := thisHost(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	}()
	first, last := h.allowed[0], h.allowed[len(h.allowed)-1]
	brief := turn{ctx: ctx, length: 20 * time.Millisecond}
	for _, p := range []pair{{first, last}, {first, first}} {
		_, transferErr := h.stopwatch.transfer(brief, p)
		_, wakeErr := h.stopwatch.wakeUp(brief, p, rests[0])
		for _, err := range []error{transferErr, wakeErr} {
			if err != nil && !errors.Is(err, errBusy) {
				t.Errorf("%v: %v", p, err)
			}
		}
	}
}

func TestACPUThatHasGoneIsNamedAsTheReason(t *testing.T) {
	h, brief := thisHost(t), turn{ctx: t.Context(), length: time.Millisecond}
	for _, p := range []pair{{h.allowed[0], mostCPUs - 1}, {mostCPUs - 1, h.allowed[0]}} {
		_, transferErr := h.stopwatch.transfer(brief, p)
		_, wakeErr := h.stopwatch.wakeUp(brief, p, rests[0])
		for _, err := range []error{transferErr, wakeErr} {
			if err == nil || !strings.Contains(err.Error(), "cannot be pinned") {
				t.Errorf("%v: %v", p, err)
			}
		}
	}
}

func TestTheFileHasNoNameWhileItIsRead(t *testing.T) {
	h, folder := thisHost(t), t.TempDir()
	defer h.stopwatch.close()
	home := core{cpu: h.allowed[0]}
	t.Setenv("TMPDIR", folder)
	if err := h.stopwatch.fillFile(t.Context(), home, settings.MB); err != nil {
		t.Fatal(err)
	}
	if files, err := os.ReadDir(folder); err != nil || len(files) > 0 {
		t.Errorf("the folder has %v (%v)", files, err)
	}
	h.stopwatch.close()
	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	if err := h.stopwatch.fillFile(t.Context(), home, settings.MB); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("got %v", err)
	}
}

func TestAChainVisitsEverySecondLineOnceAndWindowByWindow(t *testing.T) {
	const size, lineSize = 2*window + 64*settings.KB, 64
	c, err := newChain(size)
	if err != nil {
		t.Fatal(err)
	}
	defer c.free()
	if err := c.link(t.Context(), size, lineSize); err != nil {
		t.Fatal(err)
	}
	var visited []settings.Bytes
	for range size / (2 * lineSize) {
		visited = append(visited, settings.Bytes(c.at)*wordSize)
		c.follow(1)
	}
	byWindow := func(a, b settings.Bytes) int { return int(a/window - b/window) }
	if c.at != 0 || slices.IsSorted(visited) || !slices.IsSortedFunc(visited, byWindow) {
		t.Errorf("a lap ends at word %d, and starts with %v", c.at, visited[:8])
	}
	for i, address := range slices.Sorted(slices.Values(visited)) {
		if address != settings.Bytes(i)*2*lineSize {
			t.Fatalf("address %d is number %d", address, i)
		}
	}
}
