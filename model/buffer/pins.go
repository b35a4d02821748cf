package buffer

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
)

// pinning is a way to change buffer headers.
type pinning interface {
	// lock and unlock queue LockBufHdr and UnlockBufHdr.
	lock(t *cpu.Task, id ID)
	unlock(t *cpu.Task, id ID)
	// lockedUpdate returns a step that changes a header under its lock, and update one that changes it as a pin does.
	lockedUpdate(change headerChange) cpu.Action
	update(change headerChange) cpu.Action
	// unpin returns the step that calls removePin.
	unpin() cpu.Action
	unpinsWithUnlock() bool
}

type headerChange = func(h *Header, arg int)

// pinDesigns has a design for each value of postgres.buffer_pins.
var pinDesigns = map[settings.BufferPins]func(*Pool, *lock.System) pinning{
	settings.SpinlockPins:    func(p *Pool, s *lock.System) pinning { return newSpinlockPins(p, s) },
	settings.CASPins:         func(p *Pool, s *lock.System) pinning { return newCASPins(p, s) },
	settings.CASSubtractPins: func(p *Pool, s *lock.System) pinning { return subtractPins{newCASPins(p, s)} },
}

func newPinning(p *Pool, locks *lock.System) pinning {
	if p.config.BufferMapping == settings.GlobalLock {
		return coveredPins{p}
	}
	return pinDesigns[p.config.BufferPins](p, locks)
}
