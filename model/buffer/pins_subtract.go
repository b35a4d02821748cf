package buffer

import (
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
)

// subtractPins is 19. An unpin is an atomic subtraction, which cannot fail and need not wait for the
// header's lock. The content lock lies in the same word, so one subtraction releases both.
type subtractPins struct{ casPins }

func (p subtractPins) unpin() cpu.Action {
	return func(t *cpu.Task, id, use int) {
		if p.pool.Lines.Access(t, id, cache.Atomic) {
			p.pool.removePin(&p.pool.headers[id], use)
		}
	}
}

func (subtractPins) unpinsWithUnlock() bool { return true }
