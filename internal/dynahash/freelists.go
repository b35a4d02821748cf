package dynahash

import (
	"github.com/bufsim/bufsim/internal/basis"
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// Freelists are the spare elements of a partitioned table. Each list has a spinlock.
type Freelists struct {
	// Take and Return are steps, whose index is what Of returns.
	Take, Return cpu.Action

	memory      *cache.Memory
	header      *cache.Array
	locks       *lock.Spinlocks
	freedBy     []cpu.Place
	translation sim.Time
	stall       cpu.Activity
}

const freelistSize settings.Bytes = 24

var freelistWork = basis.Estimated(4*sim.Nanosecond, "moving one element")

// NewFreelists returns a table's lists. lines names their memory and locks their
// spinlocks. Fetching an element counts as stall, and its address takes translation to find.
func NewFreelists(system *lock.System, lines, locks string, lists int, translation sim.Time, stall cpu.Activity) *Freelists {
	f := &Freelists{
		memory: system.Memory, header: system.Memory.NewArray(lines, lists, freelistSize),
		freedBy: make([]cpu.Place, lists), translation: translation, stall: stall,
	}
	f.locks = system.NewSpinlocks(locks, lists, f.header)
	f.Take, f.Return = f.takeElement, f.returnElement
	return f
}

// Of returns the list of a hash code.
func (f *Freelists) Of(hash uint32) int { return int(hash) & (len(f.freedBy) - 1) }

// ReadMasks queues what every search does first. With one list, the masks share its cache line.
func (f *Freelists) ReadMasks(t *cpu.Task) {
	if f != nil && len(f.freedBy) == 1 {
		f.header.Touch(t, 0, cache.Load)
	}
}

// takeElement follows the link in the element that was freed last, which is in its freer's cache.
func (f *Freelists) takeElement(t *cpu.Task, list, _ int) {
	if f.locks.Take(t, list) {
		f.fetch(t, t.PageWalk(f.translation)+f.memory.Transfer(f.freedBy[list], t.Place))
		f.locks.DropAfter(t, list, freelistWork)
	}
}

// returnElement writes links that it has only read so far, and so must first own their lines.
func (f *Freelists) returnElement(t *cpu.Task, list, _ int) {
	if f.locks.Take(t, list) {
		f.freedBy[list] = t.Place
		f.fetch(t, t.Machine.Spec.L3Latency)
		f.locks.DropAfter(t, list, freelistWork)
	}
}

func (f *Freelists) fetch(t *cpu.Task, time sim.Time) {
	if t.Machine.Spec.Has(settings.FreelistLines) {
		f.locks.Fetch(t, time, f.stall)
	}
}
