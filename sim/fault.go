package sim

import "fmt"

// fault is a state from which a simulation cannot go on: a broken invariant,
// or something that would stop the real system too.
type fault string

func (f fault) Error() string { return string(f) }

// Fail ends a simulation that cannot go on. Catch turns that into an error.
func Fail(format string, args ...any) { panic(fault(fmt.Sprintf(format, args...))) }

// Catch runs f, and returns an error if Fail ended it. Other panics go on.
//
// Deprecated: It is for bufsim's own use, and will keep working.
func Catch(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			err = cause
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}
