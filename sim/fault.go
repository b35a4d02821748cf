package sim

import "fmt"

// Fault is a state from which a simulation cannot go on: a broken invariant,
// or something that would stop the real system too.
type Fault string

func (f Fault) Error() string { return string(f) }

// Fail ends the simulation with a Fault, which Catch turns into an error.
func Fail(format string, args ...any) { panic(Fault(fmt.Sprintf(format, args...))) }

// Catch runs f and returns the Fault that ended it, if any.
func Catch(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Fault:
			err = cause
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}
