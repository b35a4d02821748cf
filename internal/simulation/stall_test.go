package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bufsim/bufsim/internal/postgres/bufmgr"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/simtest/bundled"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

func smallPoint(t *testing.T, changes ...string) settings.Point {
	t.Helper()
	return bundled.Point(t, 4, append([]string{"workload.scale=1", "postgres.shared_buffers=200", "run.start=prewarmed", "run.repeats=1"}, changes...)...)
}

// withRogue measures a point beside a process that has pinned a page which every transaction needs.
func withRogue(t *testing.T, program func(w *World, rogue *bufmgr.Backend, root buffer.ID)) error {
	t.Helper()
	_, err := new(Simulator).Observe(t.Context(), smallPoint(t), Observer{Measuring: func(w *World) {
		w.watchdog.mostSteps = 3_000_000 // short, yet enough for a spinner to give up
		rogue, buffers := bufmgr.NewBackend(w.Machine.NewTask("rogue")), w.Server.Buffers
		hottest := slices.MaxFunc(buffers.Pool.Headers(), func(a, b buffer.Header) int { return int(a.Usage) - int(b.Usage) })
		rogue.Start(0, func() { program(w, rogue, buffers.ReadBuffer(rogue, hottest.Tag)) })
	}})
	return err
}

func TestAFaultSaysWhoWaitsForWhom(t *testing.T) {
	for fault, c := range map[string]struct {
		program      func(*World, *bufmgr.Backend, buffer.ID)
		lock, holder string
	}{
		"stalled": {func(w *World, b *bufmgr.Backend, root buffer.ID) {
			w.Server.Buffers.LockBuffer(b, root, lock.Exclusive)
			b.Await(w.Machine.Activity("IPC:Nothing"))
		}, "LWLock:BufferContent", "IPC:Nothing"},
		"livelock": {func(w *World, b *bufmgr.Backend, root buffer.ID) {
			for w.Server.Buffers.LockBuffer(b, root, lock.Exclusive); ; b.Sync() {
				b.Compute(sim.Microsecond)
			}
		}, "LWLock:BufferContent", "CPU"},
		"stuck spinlock": {func(w *World, b *bufmgr.Backend, root buffer.ID) {
			w.Server.Buffers.Pool.Lock(b.Task, root)
			b.Await(w.Machine.Activity("IPC:Nothing"))
		}, "Spin:BufferHeader", "IPC:Nothing"},
	} {
		text := fmt.Sprint(withRogue(t, c.program))
		for _, want := range []string{fault, "backend 2 waits for " + c.lock, "held by rogue, which is in " + c.holder, "clients in " + c.lock + ": 4"} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in:\n%s", want, text)
			}
		}
	}
}

func TestAPanicKeepsTheStackOfItsProcess(t *testing.T) {
	defer func() {
		if text := fmt.Sprint(recover()); !strings.Contains(text, "index out of range") || !strings.Contains(text, "bufmgr.(*Manager).LSN") {
			t.Errorf("the panic does not say where it began:\n%s", text)
		}
	}()
	_ = withRogue(t, func(w *World, _ *bufmgr.Backend, _ buffer.ID) { w.Server.Buffers.LSN(buffer.None) })
}

func TestALongThinkIsNoStall(t *testing.T) {
	w := newWorld(t.Context(), smallPoint(t, "workload.think_time=1min", "postgres.bgwriter_scan=none"), 1, Observer{})
	err := w.guard(func() {
		w.Point.Workload.ThinkTime = 100 * sim.Hour // to stand for the rare draws that are many times the mean
		w.start()
		w.runFor(2 * stallTime)
	})
	if err != nil || w.Driver.Completed != 0 {
		t.Errorf("%d transactions ended, want none and no fault: %v", w.Driver.Completed, err)
	}
}
