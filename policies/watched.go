package policies

import (
	"reflect"
	"runtime"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/internal/syncheck"
	"github.com/bufsim/bufsim/model/buffer"
	"github.com/bufsim/bufsim/model/cache"
	"github.com/bufsim/bufsim/model/cpu"
	"github.com/bufsim/bufsim/model/lock"
	"github.com/bufsim/bufsim/sim"
)

// On a checked machine all that a policy's struct holds counts as shared state, so its author need declare nothing.

func (e *Env) checker() *syncheck.Checker { return e.Locks.Machine.Checker }

func newPolicy(design Design, e *Env) Policy {
	earlierLocks := len(e.Locks.Classes())
	p := design.New(e)
	if e.checker() == nil {
		return p
	}
	if reflect.TypeOf(p).Kind() != reflect.Pointer {
		sim.Fail("the New of policy %s must return a pointer, so that its fields can be checked", design.Name)
	}
	state := e.checker().ShareFields(design.Name, p, isSimulators).Under(e)
	for _, own := range e.Locks.Classes()[earlierLocks:] {
		state.Under(own)
	}
	return &watched{p, placeOf(p, "Hit"), placeOf(p, "Victim"), placeOf(p, "Loaded")}
}

// isSimulators reports whether a type is one that a policy is given, and not its own state.
func isSimulators(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[Env](), reflect.TypeFor[Backend](), reflect.TypeFor[Counters](),
		reflect.TypeFor[sim.Random](), reflect.TypeFor[sim.State](), reflect.TypeFor[settings.Postgres](),
		reflect.TypeFor[buffer.Pool](), reflect.TypeFor[cache.Array](), reflect.TypeFor[cache.Bulk](), reflect.TypeFor[cache.Memory](),
		reflect.TypeFor[lock.System](), reflect.TypeFor[lock.LWLocks](), reflect.TypeFor[lock.Spinlocks](),
		reflect.TypeFor[cpu.Machine](), reflect.TypeFor[cpu.Task](), reflect.TypeFor[cpu.Action]():
		return true
	}
	return false
}

// watched looks for changed numbers as each method returns, while it can still name the method.
type watched struct {
	policy                    Policy
	inHit, inVictim, inLoaded func() string
}

func (w *watched) Hit(b *Backend, id buffer.ID) {
	w.policy.Hit(b, id)
	b.Checked.Returned(w.inHit)
}

func (w *watched) Victim(b *Backend, page buffer.Tag) buffer.ID {
	id := w.policy.Victim(b, page)
	b.Checked.Returned(w.inVictim)
	return id
}

func (w *watched) Loaded(b *Backend, id buffer.ID, old, page buffer.Tag) {
	w.policy.Loaded(b, id, old, page)
	b.Checked.Returned(w.inLoaded)
}

func placeOf(p Policy, name string) func() string {
	return func() string {
		method, _ := reflect.TypeOf(p).MethodByName(name)
		entry := method.Func.Pointer()
		return "in " + name + ", at " + syncheck.Line(runtime.FuncForPC(entry).FileLine(entry))
	}
}
