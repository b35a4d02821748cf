package probe

import (
	"context"
	"errors"
	"time"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/sim"
)

// stopwatch times the hardware and the kernel. Tests put a machine whose times are known in its place.
// Each method that takes a turn repeats one operation throughout it, and returns the usual time of one.
type stopwatch interface {
	transfer(t turn, p pair) (sim.Time, error)
	atomic(t turn, cpu int) (sim.Time, error)
	pause(t turn, cpu int) (sim.Time, error)
	// cacheRead reads lines that the CPU last read so many bytes ago.
	cacheRead(t turn, cpu int, ago, lineSize settings.Bytes) (sim.Time, error)

	// fillMemory makes what memoryRead reads, on a core's own node.
	fillMemory(ctx context.Context, home core, size, lineSize settings.Bytes) error
	memoryRead(t turn, cpu int) (sim.Time, error)

	// wakeCall is the waker's time, and wakeUp that from the start of its call until the sleeper runs.
	wakeCall(t turn, p pair, rest sim.Time) (sim.Time, error)
	wakeUp(t turn, p pair, rest sim.Time) (sim.Time, error)

	// fillFile makes the file that fileRead reads from, and as large a pool to read into.
	fillFile(ctx context.Context, home core, size settings.Bytes) error
	fileRead(t turn, cpu int, length settings.Bytes) (sim.Time, error)

	close()
}

// turn is the time that one timing gets in one round.
type turn struct {
	ctx    context.Context
	length time.Duration
	round  int
}

var errBusy = errors.New("the CPUs were too busy to time it")
