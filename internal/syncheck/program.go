package syncheck

import (
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/bufsim/bufsim/sim"
)

// Program follows one task's Go code, and hides shared state while that is ahead.
type Program struct {
	checker *Checker
	name    string
	lead    func() Lead
	// asked has the classes of the locks that it has queued for and not let go of. It holds the first granted of them.
	asked         []any
	granted       int
	stale, paused bool
}

// NewProgram returns a program whose lead a function gives.
func (c *Checker) NewProgram(name string, lead func() Lead) *Program {
	return &Program{checker: c, name: name, lead: lead}
}

// Run runs the program's body, and ends the simulation if that breaks the rule.
func (p *Program) Run(body func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause, lead := recover(), p.lead()
		if p.checker.running == p {
			p.checker.running = nil
			p.checker.hideFrom(p, Synced)
		}
		if crash, crashed := cause.(runtime.Error); crashed {
			p.explain(crash, lead)
		}
		if cause != nil {
			panic(cause)
		}
	}()
	p.resume()
	body()
}

// Pause lets pause run the event loop, which may touch everything.
func (p *Program) Pause(pause func()) {
	p.hideAt(Synced, callers)
	p.checker.running, p.paused = nil, true
	defer func() { p.paused = false }() // also when it is killed
	pause()
	p.resume()
}

func (p *Program) resume() {
	p.checker.running, p.granted, p.paused = p, len(p.asked), false
	p.Moved()
}

// Queued says that a step or some work has been added to the program's queue.
func (p *Program) Queued() {
	if p.paused {
		sim.Fail("an action of %s added to its program's queue, at %s; an action must use Stall, Next or Then", p.name, lines())
	}
	p.Moved()
}

// Touches stands in for the fault, before a use of shared state that cannot be hidden because programs keep pointers into it.
func (p *Program) Touches(name string) {
	if p != nil && p.checker.running == p && p.lead() != Synced {
		sim.Fail("%s touched %s with steps still queued, at %s; Sync first", p.name, name, lines())
	}
}

// Moved says that the program's lead may have changed.
func (p *Program) Moved() { p.Returned(callers) }

// Returned is Moved after a call that is no longer on the stack, which place describes.
func (p *Program) Returned(place func() string) {
	if p != nil && p.checker.running == p && !p.stale {
		p.hideAt(p.lead(), place)
	}
}

func (p *Program) hideAt(lead Lead, place func() string) {
	if changed := p.checker.hideFrom(p, lead); changed != "" {
		sim.Fail("%s changed %s with steps still queued, %s; Sync first", p.name, changed, place())
	}
}

// Asks says that the program has queued for a lock of a class. It holds that once it has caught up.
func (p *Program) Asks(class any) {
	if p != nil {
		p.ask(class)
	}
}

func (p *Program) ask(class any) {
	if p.asked = append(p.asked, class); p.lead() == Synced {
		p.granted = len(p.asked)
	}
}

// LetsGo says that the program has queued a release, or did not get the lock.
func (p *Program) LetsGo(class any) {
	if p != nil {
		p.letGo(class)
	}
}

func (p *Program) letGo(class any) {
	if i := slices.Index(p.asked, class); i >= 0 {
		if p.asked = slices.Delete(p.asked, i, i+1); i < p.granted {
			p.granted--
		}
		p.Moved()
	}
}

// Holds reports whether the program has been granted a lock of a class.
func (p *Program) Holds(class any) bool {
	return p != nil && slices.Contains(p.asked[:p.granted], class)
}

// Stale runs read with nothing hidden.
func (p *Program) Stale(read func()) {
	if p.checker.running != p || p.stale {
		read()
		return
	}
	p.hideAt(Synced, callers)
	p.stale = true
	read()
	p.stale = false
	p.Moved()
}

// explain ends the simulation if a crash came from touching hidden state.
func (p *Program) explain(crash runtime.Error, lead Lead) {
	const advice = "Sync first, or wrap a deliberate stale read in Stale"
	if fault, isFault := crash.(interface{ Addr() uintptr }); isFault {
		switch name, hidden := p.checker.nameAt(fault.Addr()); {
		case hidden && lead == Synced:
			sim.Fail("%s used %s as it had been fetched with steps still queued, at %s; fetch it after the Sync", p.name, name, lines())
		case hidden:
			sim.Fail("%s touched %s with steps still queued, at %s; %s", p.name, name, lines(), advice)
		}
	}
	if scrambled := p.checker.Scrambled(); len(scrambled) > 0 && lead > Synced {
		sim.Fail("%s failed with steps still queued, at %s: %v. If it read %s, %s", p.name, lines(), crash, strings.Join(scrambled, " or "), advice)
	}
}

func callers() string { return "before " + lines() }

// machinery is the packages whose lines would not help to find a mistake.
var machinery = []string{"runtime", "maps", "slices", "syncheck", "cpu", "cache", "lock", "sim", "iter"}

// lines returns the innermost lines of the stack, such as "policies/lists.go:59 < policies/sieve.go:40".
func lines() string {
	const shown = 4
	var stack [64]uintptr
	var found []string
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for more := true; more && len(found) < shown; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if pkg, _, _ := strings.Cut(path.Base(frame.Function), "."); !slices.Contains(machinery, pkg) {
			found = append(found, Line(frame.File, frame.Line))
		}
	}
	return strings.Join(found, " < ")
}

// Line names a line of a source file, with the file's folder.
func Line(file string, line int) string {
	return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(file)), path.Base(file), line)
}
