package sim

import "slices"

// Handler is what a timer calls when it fires.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Handler interface{ Fire() }

// HandlerFunc lets a plain function be a Handler.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type HandlerFunc func()

// Fire calls f.
func (f HandlerFunc) Fire() { f() }

// Timer names one of a loop's timers. Each is set to at most one time, and
// timers due at the same instant fire in the order in which they were made.
//
// Deprecated: It is for bufsim's own use, and will keep working.
type Timer int32

// A key packs a timer's time above its number, so one comparison orders both.
const (
	timerBits = 16
	maxTimers = 1 << timerBits
	unset     = ^uint64(0)
)

// Loop fires timers in the order of their times. The zero value is ready to use.
type Loop struct {
	now Time
	// tree is a tournament: the leaves are the timers' keys, and each other
	// node holds the lesser of its two children, so tree[1] is the next due.
	// A timing wheel or a four-way tree is no more than 2% quicker, and slower with few timers.
	tree     []uint64
	handlers []Handler
	fired    int64
	stopped  bool
	probe    *probe // nil unless someone observes
}

// Now returns the simulated time.
func (l *Loop) Now() Time { return l.now }

// Steps returns how many timers have fired.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) Steps() int64 { return l.fired }

// NewTimer returns a timer that is not set.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) NewTimer(h Handler) Timer {
	if len(l.handlers) == maxTimers {
		Fail("more than %d timers", maxTimers)
	}
	l.handlers = append(l.handlers, h)
	if old := l.tree[len(l.tree)/2:]; len(l.handlers) > len(old) {
		// Few leaves are spare, so that few timers lie a level deeper than they need.
		l.tree = slices.Repeat([]uint64{unset}, 2*(len(old)+len(old)/16+2))
		for timer, key := range old {
			l.store(Timer(timer), key)
		}
	}
	return Timer(len(l.handlers) - 1)
}

// Set makes timer fire at a time that is not in the past, instead of any earlier setting.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) Set(timer Timer, at Time) {
	switch {
	case at < l.now:
		Fail("a timer was set to %v, which is before %v", at, l.now)
	case at > Horizon:
		l.store(timer, unset)
	default:
		l.store(timer, uint64(at)<<timerBits|uint64(timer))
	}
}

// Clear stops timer from firing.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) Clear(timer Timer) { l.store(timer, unset) }

// store must not be inlined: where its result leads to an address, Go compiles
// min to a branch, which is mispredicted half the time.
//
//go:noinline
func (l *Loop) store(timer Timer, key uint64) {
	tree := l.tree
	for node := uint(len(tree)/2) + uint(timer); node > 1; node >>= 1 {
		tree[node] = key
		key = min(key, tree[node^1])
	}
	tree[1] = key
}

// Stop makes Run return once the current handler has.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) Stop() { l.stopped = true }

// Run fires timers until time end, which the clock then shows. It returns
// earlier, and false, if Stop is called or maxSteps timers have fired.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func (l *Loop) Run(end Time, maxSteps int64) bool {
	end = min(end, Horizon)
	last := uint64(end)<<timerBits | (maxTimers - 1)
	l.stopped = false
	for len(l.tree) > 0 && l.tree[1] <= last {
		if maxSteps--; maxSteps < 0 {
			return false
		}
		key := l.tree[1]
		timer := Timer(key & (maxTimers - 1))
		if l.probe != nil {
			l.probeBefore(Time(key >> timerBits))
		}
		l.now = Time(key >> timerBits)
		l.fired++
		// Most handlers set their timer again, which mends the nodes above it.
		// So only the leaf is marked now, with a key that no Set or Clear writes.
		const firing = unset - 1
		l.tree[len(l.tree)/2+int(timer)] = firing
		l.handlers[timer].Fire()
		if l.tree[len(l.tree)/2+int(timer)] == firing {
			l.store(timer, unset)
		}
		if l.stopped || maxSteps == 0 { // with no timer left, the clock would otherwise jump to the end
			return false
		}
	}
	if l.probe != nil {
		l.probeBefore(end)
	}
	l.now = max(l.now, end)
	return true
}
