package explain

import (
	"maps"
	"slices"

	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// lockCounts adds up the measured parts of the repeats, for each class of locks.
type lockCounts struct {
	counts map[string]lock.Counts
	sizes  map[string]int
}

// watch counts from now until stop is called.
func (l *lockCounts) watch(system *lock.System) (stop func()) {
	if l.counts == nil {
		l.counts = map[string]lock.Counts{}
	}
	l.add(system, -1)
	return func() { l.add(system, +1) }
}

func (l *lockCounts) add(system *lock.System, sign int64) {
	l.sizes = map[string]int{}
	for _, class := range system.Classes() {
		sum := l.counts[class.Name]
		sum.Shared += sign * class.Shared
		sum.Exclusive += sign * class.Exclusive
		sum.Blocks += sign * class.Blocks
		sum.SpinSleeps += sign * class.SpinSleeps
		sum.Held += sim.Time(sign) * class.Held
		sum.AlsoHeld += sim.Time(sign) * class.AlsoHeld
		l.counts[class.Name] = sum
		l.sizes[class.Name] += class.Size
	}
}

// table returns the locks that were taken, the most waited for first.
func (l *lockCounts) table(v *Variant, transactions int64, elapsed sim.Time) []Lock {
	locks := []Lock{}
	for _, name := range slices.Sorted(maps.Keys(l.counts)) {
		c, share := l.counts[name], v.Time[name]
		if kindOf(name) == "LWLock" {
			guard := "Spin:" + nameOf(name)
			c.SpinSleeps, share = l.counts[guard].SpinSleeps, share+v.Time[guard]
		} else if _, isGuard := l.counts["LWLock:"+nameOf(name)]; isGuard {
			continue
		}
		acquisitions := c.Shared + c.Exclusive
		if acquisitions == 0 {
			continue
		}
		locks = append(locks, Lock{
			Name: name, Count: l.sizes[name], Share: share,
			Shared: fraction(c.Shared, transactions), Exclusive: fraction(c.Exclusive, transactions),
			Blocks: fraction(c.Blocks, transactions), SpinSleeps: fraction(c.SpinSleeps, transactions),
			HoldUS: fraction(c.Held+c.AlsoHeld, acquisitions) / float64(sim.Microsecond),
			WaitUS: fraction(v.microseconds(share), fraction(acquisitions, transactions)),
			Busy:   fraction(c.Held, elapsed) / float64(l.sizes[name]),
		})
	}
	sortLargestFirst(locks, func(l Lock) float64 { return l.Share })
	return locks
}
