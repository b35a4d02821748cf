// Package sim is a deterministic discrete-event kernel: an integer clock,
// timers, coroutine processes and random streams. It knows nothing of
// hardware or PostgreSQL.
package sim

import "strconv"

// Time is an instant or a length of simulated time, in tenths of a nanosecond.
type Time int64

// Units of simulated time.
const (
	Nanosecond  Time = 10
	Microsecond      = 1000 * Nanosecond
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond
	Minute           = 60 * Second
	Hour             = 60 * Minute
)

// Horizon is the end of simulated time: a timer set later never fires. It is
// what fits beside a timer's number in one 64-bit key.
const Horizon = 7 * Hour

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Times returns t multiplied by factor, to the nearest tick.
func (t Time) Times(factor float64) Time {
	return Time(float64(float64(t)*factor) + 0.5)
}

// String writes t exactly, in the largest of PostgreSQL's units that suits it.
func (t Time) String() string {
	if t == 0 {
		return "0s"
	}
	if t%Minute == 0 {
		return strconv.FormatInt(int64(t/Minute), 10) + "min"
	}
	unit, name := Nanosecond, "ns"
	switch size := max(t, -t); {
	case size >= Second:
		unit, name = Second, "s"
	case size >= Millisecond:
		unit, name = Millisecond, "ms"
	case size >= Microsecond:
		unit, name = Microsecond, "us"
	}
	return strconv.FormatFloat(float64(t)/float64(unit), 'f', -1, 64) + name
}
