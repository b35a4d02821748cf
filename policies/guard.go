package policies

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
)

// handGuard is a way to protect the clock hand and the freelist. Each pair of methods brackets
// one use of them, and queues what that costs.
type handGuard interface {
	// StrategyGetBuffer as a whole.
	beginAllocation(b *Backend)
	endAllocation(b *Backend)
	// One move of a hand, inside an allocation or by the reclaimer.
	beginTick(t *cpu.Task, h *hand)
	endTick(t *cpu.Task, h *hand)
	// Taking a buffer off the freelist, inside an allocation.
	beginPop(t *cpu.Task)
	endPop(t *cpu.Task)
	// Any other use of a hand or, if h is nil, of the freelist.
	lock(t *cpu.Task, h *hand)
	unlock(t *cpu.Task, h *hand)
}

// handGuards has a design for each value of postgres.clock_hand.
var handGuards = map[settings.ClockHand]func(*Env) handGuard{
	settings.HandLWLock:   newLWLockGuard,
	settings.HandSpinlock: newSpinlockGuard,
	settings.HandAtomic:   newAtomicGuard,
}

func newHandGuard(e *Env) handGuard {
	switch {
	case e.StrategyLock == nil:
		return noGuard{}
	case len(e.control.hands) > 1:
		return newPartitionedGuard(e)
	case !e.Config.Traits().SweepsUsageCounts:
		return newAtomicGuard(e) // such a policy has Env.Lock for itself
	}
	return handGuards[e.Config.ClockHand](e)
}

// noGuard is 7.4 and 8.0, where the caller holds BufMgrLock. Other designs embed it for the steps that cost them nothing.
type noGuard struct{}

func (noGuard) beginAllocation(*Backend)   {}
func (noGuard) endAllocation(*Backend)     {}
func (noGuard) beginTick(*cpu.Task, *hand) {}
func (noGuard) endTick(*cpu.Task, *hand)   {}
func (noGuard) beginPop(*cpu.Task)         {}
func (noGuard) endPop(*cpu.Task)           {}
func (noGuard) lock(*cpu.Task, *hand)      {}
func (noGuard) unlock(*cpu.Task, *hand)    {}
