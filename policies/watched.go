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
	return &watched{p, e, placeOf(p, "Hit"), placeOf(p, "Victim"), placeOf(p, "Loaded")}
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

// watched checks what each method has done as it returns, while it can still name the method.
type watched struct {
	policy                    Policy
	env                       *Env
	inHit, inVictim, inLoaded func() string
}

func (w *watched) Hit(b *Backend, id buffer.ID) {
	b.claims = 0
	w.policy.Hit(b, id)
	w.returned(b, 0, w.inHit)
}

func (w *watched) Victim(b *Backend, page buffer.Tag) buffer.ID {
	b.claims = 0
	id, pool := w.policy.Victim(b, page), w.env.Pool
	if id < 0 || int(id) >= pool.Size() || pool.StaleHeader(id).Pins == 0 || b.claims > 0 && id != b.claimed {
		sim.Fail("%s returned buffer %d without having claimed it, %s", b.Name, id, w.inVictim())
	}
	w.returned(b, 1, w.inVictim)
	return id
}

func (w *watched) Loaded(b *Backend, id buffer.ID, old, page buffer.Tag) {
	b.claims = 0
	w.policy.Loaded(b, id, old, page)
	w.returned(b, 0, w.inLoaded)
}

func (w *watched) returned(b *Backend, mostClaims int, place func() string) {
	if b.claims > mostClaims {
		sim.Fail("%s claimed a buffer that is not its victim, %s", b.Name, place())
	}
	if b.Checked.Holds(w.env) {
		sim.Fail("%s returned without Unlock, %s", b.Name, place())
	}
	b.Checked.Returned(place)
}

func placeOf(p Policy, name string) func() string {
	return func() string {
		method, _ := reflect.TypeOf(p).MethodByName(name)
		entry := method.Func.Pointer()
		return "in " + name + ", at " + syncheck.Line(runtime.FuncForPC(entry).FileLine(entry))
	}
}
