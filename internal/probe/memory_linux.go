package probe

import (
	"context"
	"fmt"
	"math/rand/v2"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// mapMemory takes memory from the kernel and not from Go, so that its pages are new, and lie where they are first written.
func mapMemory(size settings.Bytes) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, fmt.Errorf("no memory to time it with: %w", err)
	}
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice
	return memory, nil
}

// keepOnNode overrides numactl, and stops NUMA balancing from moving pages to a remote reader.
// Containers often forbid it. Pages then start on their writer's node, and addMemory notices if they have left.
func keepOnNode(memory []byte, node int) {
	mask := maskOf(node)
	_, _, _ = unix.Syscall6(unix.SYS_MBIND, uintptr(unsafe.Pointer(&memory[0])), uintptr(len(memory)),
		unix.MPOL_PREFERRED, uintptr(unsafe.Pointer(&mask[0])), mostCPUs, 0)
}

// chain is memory in which each line names the next to read, so that no two reads overlap.
type chain struct {
	memory []byte
	words  []uint32 // the same memory
	at     uint32
}

const wordSize = 4

func newChain(size settings.Bytes) (*chain, error) {
	memory, err := mapMemory(size)
	if err != nil {
		return nil, err
	}
	return &chain{memory: memory, words: unsafe.Slice((*uint32)(unsafe.Pointer(&memory[0])), size/wordSize)}, nil
}

func (c *chain) free() { _ = unix.Munmap(c.memory) } // it fails only for what is not mapped

// window is the part of a chain that is read at random before the next. It is large enough to defeat
// prefetching, and small enough for the TLB, whose misses the model charges apart, as tlb_miss.
const window = settings.MB

// link joins the first so many bytes into a ring. It takes every second line, since x86 fetches them in pairs.
func (c *chain) link(ctx context.Context, size, lineSize settings.Bytes) error {
	stride := 2 * lineSize
	var last uint32
	for start := settings.Bytes(0); start < size; start += window {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, i := range rand.Perm(int(min(window, size-start) / stride)) {
			if next := uint32((start + settings.Bytes(i)*stride) / wordSize); next != 0 { // word 0 is where the ring starts
				c.words[last], last = next, next
			}
		}
	}
	c.words[last] = 0
	return nil
}

// follow goes on along the ring, and returns the time of one read.
func (c *chain) follow(reads int) sim.Time {
	return timeEach(reads, func() {
		words, at := c.words, c.at
		for range reads {
			at = words[at]
		}
		c.at = at
	})
}

func (s *realStopwatch) fillMemory(ctx context.Context, home core, size, lineSize settings.Bytes) (err error) {
	if s.memory, err = newChain(size); err != nil {
		return err
	}
	keepOnNode(s.memory.memory, home.node)
	return <-startOn(home.cpu, func() error { return s.memory.link(ctx, size, lineSize) })
}

func (s *realStopwatch) memoryRead(t turn, cpu int) (sim.Time, error) {
	return timeAlone(t, cpu, func() sim.Time { return s.memory.follow(512) })
}

// cacheRead pushes a short ring out of the core's own cache by sweeping over more memory, and reads it at once.
// One long ring would be simpler, but other guests can empty a shared cache in the time of one lap.
func (*realStopwatch) cacheRead(t turn, cpu int, ago, lineSize settings.Bytes) (sim.Time, error) {
	c, err := newChain(ago)
	if err != nil {
		return 0, err
	}
	defer c.free()
	ring := min(ago/8, window)
	if err := <-startOn(cpu, func() error {
		clear(c.memory) // pages that were never written would all be one page of zeros
		return c.link(t.ctx, ring, lineSize)
	}); err != nil {
		return 0, err
	}
	return timeAlone(t, cpu, func() sim.Time {
		c.sweep(lineSize)
		return c.follow(int(ring / lineSize / 4)) // half a lap
	})
}

// sweep reads every line in order, which is quick. Go would leave out reads whose sum nobody could get.
//
//go:noinline
func (c *chain) sweep(lineSize settings.Bytes) (sum byte) {
	for i := 0; i < len(c.memory); i += int(lineSize) {
		sum += c.memory[i]
	}
	return sum
}
