package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bufsim/bufsim/internal/experiment"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// timings is all that a probe times.
type timings struct {
	transfer      [distances]*timing
	atomic, pause *timing

	cache, localMemory, farMemory *timing
	farIsSameSocket               bool

	wakeCall *timing
	wakeUps  [len(rests)]*timing

	readByte, readPage *timing
}

func (all *timings) list() []*timing {
	return slices.Concat(all.transfer[:], all.wakeUps[:],
		[]*timing{all.wakeCall, all.atomic, all.pause, all.cache, all.localMemory, all.farMemory, all.readByte, all.readPage})
}

// rests are how long a sleeper rests before it is woken: from too short for a deep idle state, to long enough.
var rests = [...]sim.Time{
	20 * sim.Microsecond, 40 * sim.Microsecond, 80 * sim.Microsecond, 160 * sim.Microsecond,
	320 * sim.Microsecond, 640 * sim.Microsecond, 1280 * sim.Microsecond, 2560 * sim.Microsecond,
}

const errOneCore = absent("only one core can be used")

// plan decides what can be timed on which CPUs, and prepares the memory and the file.
func (h *Host) plan(ctx context.Context, l *layout, m *settings.Machine) *timings {
	home, hasMemory := h.homeCore(l)
	near := l.where(func(c core) bool { return c.node == home.node && c.l3 == home.l3 })
	all := &timings{atomic: onCores(near, h.stopwatch.atomic), pause: onCores(near, h.stopwatch.pause)}
	h.planPairs(all, l)
	all.cache = h.planCache(near, m.LineSize)

	free := h.freeMemory()
	err := errors.New("no usable CPU has usable memory on its own node")
	if hasMemory {
		err = h.prepareMemory(ctx, home, m, free/2)
	}
	all.localMemory, all.farMemory = impossible(err), impossible(err)
	far, isSameSocket := l.farFrom(home)
	if err == nil {
		all.localMemory = onCores(near, h.stopwatch.memoryRead)
		all.farMemory = onEach(far, func(t turn, c core) (sim.Time, error) { return h.stopwatch.memoryRead(t, c.cpu) })
	}
	if all.farIsSameSocket = isSameSocket; len(far) == 0 {
		all.farMemory = impossible(absent("only one NUMA node can be used"))
	}

	err = h.prepareFile(ctx, home, free/8)
	all.readByte, all.readPage = impossible(err), impossible(err)
	if err == nil {
		all.readByte = onCores(near, func(t turn, cpu int) (sim.Time, error) { return h.stopwatch.fileRead(t, cpu, 1) })
		all.readPage = onCores(near, func(t turn, cpu int) (sim.Time, error) { return h.stopwatch.fileRead(t, cpu, settings.PageSize) })
	}
	return all
}

func onCores(cores []core, timeOne func(turn, int) (sim.Time, error)) *timing {
	return byTurns(cores, func(t turn, c core) (sim.Time, error) { return timeOne(t, c.cpu) })
}

func (h *Host) planPairs(all *timings, l *layout) {
	var nearest []pair // Linux wakes a process under the waker's cache if it can
	for d, lack := range [distances]absent{"no two usable cores share a cache", "each socket has one usable cache", "only one socket can be used"} {
		switch pairs := l.samplePairs(distance(d)); {
		case len(l.cores) == 1:
			all.transfer[d] = impossible(errOneCore)
		case pairs == nil:
			all.transfer[d] = impossible(lack)
		default:
			if all.transfer[d] = onEach(pairs, h.stopwatch.transfer); nearest == nil {
				nearest = pairs
			}
		}
	}
	afterRest := func(rest sim.Time, timeOne func(turn, pair, sim.Time) (sim.Time, error)) *timing {
		if nearest == nil {
			return impossible(errOneCore)
		}
		return byTurns(nearest, func(t turn, p pair) (sim.Time, error) { return timeOne(t, p, rest) })
	}
	all.wakeCall = afterRest(rests[0], h.stopwatch.wakeCall)
	for i, rest := range rests {
		all.wakeUps[i] = afterRest(rest, h.stopwatch.wakeUp)
	}
}

// planCache reads lines that have left the core's own cache, and are still in the last-level one.
func (h *Host) planCache(near []core, lineSize settings.Bytes) *timing {
	l2, l3 := near[0].l2Size, near[0].l3Size
	ago := min(4*l2, l3/2)
	switch {
	case l2 == 0 || l3 == 0:
		return impossible(absent("the kernel does not give the sizes of the caches"))
	case ago < 2*l2:
		return impossible(absent("the L3 cache is too small to tell from the L2"))
	}
	return onCores(near, func(t turn, cpu int) (sim.Time, error) { return h.stopwatch.cacheRead(t, cpu, ago, lineSize) })
}

// farFrom returns a core of some nodes of other sockets or, failing those, of the same socket.
func (l *layout) farFrom(home core) (far []core, isSameSocket bool) {
	const mostNodes = 8
	nodes := oneOfEach(l.where(func(c core) bool { return c.node != home.node && c.socket != home.socket }), nodeOf)
	if isSameSocket = len(nodes) == 0; isSameSocket {
		nodes = oneOfEach(l.where(func(c core) bool { return c.node != home.node }), nodeOf)
	}
	for some := range slices.Chunk(nodes, len(nodes)/(mostNodes+1)+1) {
		far = append(far, some[0])
	}
	return far, isSameSocket
}

// prepareMemory fills so much that no cache holds a line until it is read again.
func (h *Host) prepareMemory(ctx context.Context, home core, m *settings.Machine, room settings.Bytes) error {
	least := 4 * m.L3Size
	size := min(max(2*least, 512*settings.MB), max(least, 2*settings.GB), room)
	return prepare(ctx, size, least, func(ctx context.Context) error { return h.stopwatch.fillMemory(ctx, home, size, m.LineSize) })
}

func (h *Host) prepareFile(ctx context.Context, home core, room settings.Bytes) error {
	size := min(256*settings.MB, room)
	return prepare(ctx, size, 16*settings.MB, func(ctx context.Context) error { return h.stopwatch.fillFile(ctx, home, size) })
}

// prepare gives up early enough to leave the other timings their time.
func prepare(ctx context.Context, size, least settings.Bytes, fill func(context.Context) error) error {
	const longest = 10 * time.Second
	if size < least {
		return fmt.Errorf("it needs %s of memory, and only %s can be spared", experiment.Size(least), experiment.Size(size))
	}
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	if err := fill(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return errOutOfTime
}
